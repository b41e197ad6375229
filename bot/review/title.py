"""A session's name: a few keywords of its question."""

import re

_MOST, _FEWEST = 5, 3
_WORD = re.compile(r"\w[\w'’-]*")


def name_of(question: str, language: str, limit: int) -> str:
    import yake

    extractor = yake.KeywordExtractor(lan=language, n=1, top=_MOST)
    keywords = {word.casefold() for word, _ in extractor.extract_keywords(question)}
    words = list({word.casefold(): word for word in _WORD.findall(question)}.values())
    chosen = [word for word in words if word.casefold() in keywords][:_MOST]
    # YAKE drops numbers and finds little in a short question. Years and long words say most.
    # The first word usually only asks, so it comes last.
    rest = [word for word in words if word not in chosen]
    rest.sort(key=lambda word: (not word.isdigit(), word == words[0], -len(word)))
    years = sum(word.isdigit() for word in rest)
    chosen += rest[: max(_FEWEST - len(chosen), min(years, _MOST - len(chosen)))]
    name = " ".join(word for word in words if word in chosen) or " ".join(question.split())
    return name[:limit].strip()
