"""Finds fonts for a chart's texts, so that no letter is drawn as an empty box."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

_USUAL = "DejaVu Sans"
"""It comes with matplotlib, and has Latin, Greek, Cyrillic, Arabic and Hebrew."""
_INVISIBLE = ("Cf", "Cc", "Cs", "Co", "Cn", "Sk")
_FLAG_LETTERS = range(0x1F1E6, 0x1F200)


class Lettering:
    """The font families for some texts, and those texts as these fonts can draw them."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.families = [_USUAL]
        self._lacking = {ord(c) for text in texts for c in text} - _letters(_USUAL)
        for family in _families() if self._lacking else ():
            if self._lacking and (found := self._lacking & _letters(family)):
                self.families.append(family)
                self._lacking -= found

    @property
    def lacks_letters(self) -> bool:
        """Whether a script is missing. A missing symbol, such as an emoji, is written by name."""
        return any(chr(code).isalnum() for code in self._lacking)

    def drawable(self, text: str) -> str:
        return " ".join("".join(map(self._drawable, text)).split())

    def _drawable(self, character: str) -> str:
        if ord(character) in _FLAG_LETTERS:
            return chr(ord("A") + _FLAG_LETTERS.index(ord(character)))
        if ord(character) not in self._lacking or character.isspace():
            return character
        kind = unicodedata.category(character)
        if kind in _INVISIBLE or kind.startswith("M"):
            return ""
        return f"[{unicodedata.name(character, '?').lower()}]"


@cache
def _families() -> list[str]:
    """The bundled font for Chinese, Japanese and Korean, then the machine's, sans-serif first."""
    from matplotlib.font_manager import fontManager
    from noto_cjk_sans_jp_regular import FONT_PATH

    fontManager.addfont(str(FONT_PATH))
    bundled = fontManager.ttflist[-1].name
    # The first has a box for every letter; the others map letters to mathematical signs.
    unfit = ("Last Resort", "cm", "STIX")
    names = {font.name for font in fontManager.ttflist if not font.name.startswith(unfit)}
    return sorted(names, key=lambda name: (name != bundled, "Sans" not in name, name))


@cache
def _letters(family: str) -> frozenset[int]:
    """What a family can draw, in a title too."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    wanted = (FontProperties(family=[family], weight=weight) for weight in ("normal", "bold"))
    with suppress(OSError, RuntimeError, ValueError):  # removed since, or only of bitmaps
        normal, bold = (get_font(findfont(each, fallback_to_default=False)) for each in wanted)
        if normal.scalable:
            return frozenset(normal.get_charmap().keys() & bold.get_charmap().keys())
    return frozenset()
