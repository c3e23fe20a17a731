"""Choosing between characters that print alike (I, l and 1; O and 0) by their neighbours."""

import re
from functools import lru_cache

_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DIGIT = r"[\dOoIl]"
# Dates, amounts and a number with one stroke in it. Other codes may really mix letters and digits.
_FIGURE = re.compile(
    rf"""{_DIGIT}{{1,2}}/{_DIGIT}{{1,2}}/{_DIGIT}{{2,4}}(?![A-Za-z])
      | (?<={_MONTH}){_DIGIT}{{1,2}}/{_DIGIT}{{2}}(?![A-Za-z])
      | (?<![A-Za-z]){_DIGIT}[\dOoIl,]*\.{_DIGIT}{{2}}(?![A-Za-z])
      | ^\d{{3,}}[Il]\d*$""",
    re.VERBOSE,
)
_AS_DIGITS = str.maketrans("OoIl", "0011")
_SMALL_L = re.compile(r"(?:(?<=[a-z])|(?<=\b[BCFGPS]))I(?=[aeiouylt][a-z])")  # not McIntyre
_CAPITAL_I = re.compile(r"(?<![a-z])[A-Zl]*[A-Z]{2}[A-Zl]*(?![a-z])")
_INITIAL_I = re.compile(r"\bl(?=[dmns][a-z]|owa|llin)")  # no word starts so with an L
_CAPITAL_O = re.compile(r"(?<![^\W_])[A-Z]+0[A-Z]{2,}(?![^\W_])")


@lru_cache(maxsize=8192)
def settle(word: str) -> str:
    word = _FIGURE.sub(_as_figure, word)
    word = _INITIAL_I.sub("I", _SMALL_L.sub("l", word))
    word = _CAPITAL_I.sub(lambda match: match.group().replace("l", "I"), word)
    return _CAPITAL_O.sub(lambda match: match.group().replace("0", "O"), word)


def _as_figure(match: re.Match[str]) -> str:
    text = match.group()
    return text.translate(_AS_DIGITS) if sum(map(str.isdigit, text)) >= 2 else text
