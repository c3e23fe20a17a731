"""OCR's usual confusions, and how each is mended.

The reader passes every word from OCR through `mend`, so later steps need only the functions that
depend on what they expect to find.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from deepform_dagster.values import MONTH

_AS_DIGITS = str.maketrans("OoIiLl", "001111")
_ALIKE_CAPITALS = str.maketrans("QDTJLY", "OOIIIV")
_DIGIT = r"[\dOoIl]"
# Other codes than these may really mix letters and digits.
_FIGURE = rf"""(?x) {_DIGIT}{{1,2}}/{_DIGIT}{{1,2}}/{_DIGIT}{{2,4}}(?![A-Za-z])
    | (?<![A-Za-z]){_DIGIT}[\dOoIl,]*\.{_DIGIT}{{2}}(?![A-Za-z])
    | ^(?:\$[\dOoIl,]+|{_DIGIT}{{1,2}}/{_DIGIT}{{1,2}}|\d{{2,}}[Oo]+\d*|\d{{3,}}[Il]\d*)$"""


def as_digits(text: str) -> str:
    """With O as 0, and I and l as 1: for text that is known to be a number."""
    return text.translate(_AS_DIGITS)


def alike_capitals(text: str) -> str:
    """Equal for capitals that OCR takes for one another, as in a call sign."""
    return text.translate(_ALIKE_CAPITALS)


@lru_cache(maxsize=16384)
def in_a_table(word: str) -> str:
    """Mends a cell's word, without shreds of its rules and with a lone O or stroke as a digit."""
    word = mend(_SHREDS.sub(" ", word))
    return as_digits(word) if word in ("O", "I", "l") else word


@lru_cache(maxsize=16384)
def mend(word: str) -> str:
    """Undoes the slips that the word itself shows. Words that ran together get a space."""
    for slip, meant in _IN_FIGURES if _HAS_DIGIT.search(word) else ():
        word = slip.sub(meant, word)
    for slip, meant in _IN_WORDS if "l" in word or "I" in word else ():
        word = slip.sub(meant, word)
    return word


def _as_figure(match: re.Match[str]) -> str:
    figure = match[match.lastindex or 0]
    is_clear = sum(map(str.isdigit, figure)) >= 2
    return match[0].removesuffix(figure) + as_digits(figure) if is_clear else match[0]


_Mends = list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]]
_SHREDS = re.compile(r"[\[\]_]")
_HAS_DIGIT = re.compile(r"\d")
_IN_FIGURES: _Mends = [
    (re.compile(_FIGURE), _as_figure),
    (re.compile(rf"(?i:{MONTH})({_DIGIT}{{1,2}}/{_DIGIT}{{2}})(?![A-Za-z])"), _as_figure),
    (re.compile(r"^1(?=\d\d/\d\d/\d\d)"), ""),  # a table's rule
    (re.compile(r"^\d+(?=[01]\d/\d\d/\d\d)"), r"\g<0> "),
    (re.compile(r"/\d\d/(?:20)?\d\d(?=\d\d?:\w|\d\d/\d\d/)"), r"\g<0> "),
    (re.compile(r"(?<=[A-Z])\$(?=\d+[A-Z])"), "S"),
    (re.compile(r"(?<=\d)\$(?=\d*\.\d\d$)"), "5"),
    (re.compile(r"(?<!\w)S(?=[\d,]+[.,]\d\d\b)"), "$"),
    (re.compile(r"^(\$\d+)/(?=\d+\.\d\d$)"), r"\1"),
    (re.compile(r"(?<=\d)[.,]{2}(?=\d\d)"), "."),
    (re.compile(r"(?<![^\W_])([A-Z]+)0(?=[A-Z]{2,}(?![^\W_]))"), r"\1O"),
    (re.compile(r"^P0(?=[Ll])"), "PO"),
]
_IN_WORDS: _Mends = [
    (re.compile(r"^(POL|ISS)[Il](?=[A-Z][a-z]|[ABD-SU-Z]$)"), r"\1/"),
    (re.compile(r"(?:(?<=[a-z])|(?<=\b[BCFGPS]))I(?=[aeiouylt][a-z])"), "l"),  # not McIntyre
    (re.compile(r"\bl(?=[dmns][a-z]|owa|llin)"), "I"),  # no word starts so with an L
    (re.compile(r"(?<![a-z])[A-Zl]*[A-Z]{2}[A-Zl]*(?![a-z])"), lambda m: m[0].replace("l", "I")),
]
