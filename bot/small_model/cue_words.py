"""English words that say what to compute. Patterns are for lower-case words without punctuation."""

import re

from sqlglot import exp


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b")


_NO_SUPERLATIVE = "interest|request|contest|protest|harvest|suggest|invest|forest|guest|midwest"
_HIGH = "highest|largest|biggest|greatest|maximum|max|(?<!at )most|longest|latest|heaviest|tallest"
_LOW = "lowest|smallest|(?<!at )least|fewest|minimum|min|shortest|earliest|lightest|cheapest"

ENGLISH = _any("the|of|what|which|how|who|by|and|for|with")
ITALIAN = _any("il|la|le|gli|di|del|della|dei|che|chi|qual[ie]?|quant[aeio]|per|nell?|con")

COUNT = _any("how many|(?:number|count) of|count the")
MAY_COUNT = _any(r"how many|how much|how often|numbers?|count\w*|frequenc\w+|amount|total|times")
AVERAGE = _any("average|avg|mean(?! that| by)")
SUM = _any("total(?! numbers?| count)|sum of")
MAY_SUM = _any("total|sum|how many|how much|number|overall|combined|altogether|amount|by|per|each")
HIGH, LOW = _any(_HIGH), _any(_LOW)
EXTREME = _any(rf"{_HIGH}|{_LOW}|(?!{_NO_SUPERLATIVE})\w{{3,}}(?<!w)est")
MAY_LIMIT = _any(
    rf"{EXTREME.pattern}|top|bottom|first|last|best|worst|any|one|popular|predomina\w+"
)
OLD, YOUNG = _any("oldest|old to young"), _any("youngest|young to old")
SORT = _any(r"sort\w*|order(?:ed)? (?:\w+ ){0,3}by|in (?:\w+ ){0,3}order|alphabetical\w*|ranked")
DESCENDING = _any(
    r"descend\w+|decreasing|reverse\w*|(?:high|large|most)\w* to (?:low|small|least)\w*"
)
ASCENDING = _any(r"ascend\w+|increasing|(?:low|small|least)\w* to (?:high|large|most)\w*")
NOT = _any(r"not|no|never|without|except|excluding|neither|nor|\w+n t|other than")
MAY_NEGATE = _any(
    rf"{NOT.pattern}|un\w+|non\w*|exclud\w+|missing|lack\w*|only|other|outside|yet|but"
)
EACH = _any("each|per|every")
FOR_ALL_KINDS = _any("(?:for|in|across|by) (?:all )?(?:the )?(?:different|various)")
MAY_GROUP = _any(
    r"each|per|every|by|different|distinct|correspond\w+|respective\w*|across|and|\w+ly"
)
DISTINCT = _any("distinct|different(?! from| than)|unique")
COMMON = _any("common|frequent|same|share|shared")
FOR_EACH = _any("each|every")
BY_GROUP = _any(r"each|per|every|(?<!ed )(?<!order )by")
FROM_TO = _any(r"(?:from )?\w+(?:est|st) to \w+st|\w+st first")
MOST_OF = _any(r"(?<!at )(?:most|fewest|least) (?:common|frequent|popular|\w+s)")
HOW_MANY_DIFFERENT = _any(f"(?:how many|number of) {DISTINCT.pattern}")
NOT_BEYOND = _any(r"(?:not?|n t) (?:\w+ ){0,4}(?:than|exceed|above|below|over|under|min\w*|max\w*)")
MAY_BOUND = _any(
    rf"{EXTREME.pattern}|{NOT.pattern}|than|multiple|several|duplicat\w+|same|share\w*|all|only"
    "|above|below|over|under|exceed\\w*|again|repeat\\w*"
)
ADDS_MORE = re.compile(
    rf"{BY_GROUP.pattern}|\b(?:and (?:the|its|how|what)|along|together|as well|how many|their)\b"
    r"|^(?:(?!who|that|which|with|where)\w+ )*and\b"
)
"""Words after a question's list that ask for more outputs."""
LARGE = _any("dozen|hundreds?|thousands?|millions?|billions?|half")
ANOTHER_RANKING = _any(r"top|bottom|(?:minimum|maximum) of \w+")
BOTH = _any("both")
_BEYOND = "more|less|fewer|above|below|later|earlier|higher|lower|after|before"
EITHER = _any(rf"(?<! in )(?<! on )(?<! at )(?<! to )or(?! equal| (?:{_BEYOND})(?! than| \d))")
CONTAINS = _any(
    r"substring|contain(?:s|ing)? the (?:word|letter)|(?:start|end|begin)(?:s|ing)? with"
)
COMPARES = _any(r"(?:more|less|fewer|\w{3,}er) than")

_COUNTING = "zero one,once,single two,twice,both three four five six seven eight nine ten"
NUMBERS = {word: n for n, words in enumerate(_COUNTING.split()) for word in words.split(",")}
BOUNDS: tuple[tuple[str, type[exp.Binary]], ...] = (
    (r"at least {n}|{n} or (?:more|above|later|higher)|(?:in|on) or after {n}", exp.GTE),
    (r"at most {n}|{n} or (?:less|fewer|below|earlier|lower)|(?:in|on) or before {n}", exp.LTE),
    (r"(?:(?:more|greater|higher|larger|bigger|longer|later) than|over|above|after) {n}", exp.GT),
    (r"(?:(?:less|fewer|lower|smaller|shorter|earlier) than|under|below|before) {n}", exp.LT),
)
"""The words for each comparison with a number. The first that matches counts."""

ASKING = re.compile(
    r"(?:^|[.?!,;] *(?:and |also |only |please )*|\band )"
    r"(?:what(?: is| are| was| were|'s)|(?:show|give|tell)(?: me)?|list|find|return|display)"
    r" (?P<wanted>.+?)(?= (?:of|for|whose|who|that|which|with|where|from|in|by|when|having|on|at|to"
    r"|about|\w{3,}ed|\w{3,}ing the)\b|[.?!;]|$)",
    re.IGNORECASE,
)
"""On the question as it is written: the words that list what the answer should show."""
WHICH = re.compile(
    r"(?:^|[.?!,;] *|\band )(?:which|what) (?P<wanted>\w+(?: \w+)?)"
    r" (?:is|are|was|were|has|have|had|do|does|did)\b",
    re.IGNORECASE,
)
