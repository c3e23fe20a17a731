"""Cuts a printed phrase into typed cells: dates, money, times, lengths, days and plain words."""

import re
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import accumulate
from typing import Any, Literal

from deepform_dagster.extraction.line_items.days import (
    DAY_NAME,
    MONTH_NAME,
    parse_mask,
    parse_names,
)
from deepform_dagster.values import find_dates, find_short_ranges, parse_amount, parse_date

Kind = Literal["date", "day", "money", "number", "length", "time", "slot", "mask", "days", "word"]

# A "day" is a date without a year. It has this leap year until the flight gives it its own.
NO_YEAR = 1904

_MERIDIEM = r"(?:\ ?[apx]\.?m\.?|[apnmx]|\ [ap](?![\w+-]))"
_CLOCK = r"[012]?\d(?:[:.]?[0-5]\d){0,2}"
_TIME = rf"(?:{_CLOCK}{_MERIDIEM}|[012]?\d(?::[0-5]\d){{1,2}}|(?:12\ ?)?(?:noon|mid(?:night)?))"
_MASK = r"(?-i:(?=[^\ ]*--)[-\dMTWFSXhuaoer]{4,14}|(?![\d.]{7}|\d+-\d+\b)[-.\dMTWRFSUXYN]{7})"
_END = r"(?![\w:%/]|[.,]\d)"
_CELL = re.compile(
    rf"""(?=[^\ ])(?:(?P<money>[(-]{{0,2}}\$\ ?[(-]?\d(?:\ ?[,.]\d|[\d,.:])*\)?(?:-|\ ?CR)?(?!\d)
          | [(-]?(?:\d{{1,3}}(?:,\d{{3}})+(?:\.\d\d)?|\d+\.\d\d)\)?(?:-|\ ?CR)?(?![^\ *]))
      | (?P<mask>{_MASK}(?![^\ ])|(?=[.\d]{{0,5}}\.\.)[.\d]{{7}}(?![.\d]))
      | (?P<slot>(?:{_TIME}\ ?(?:-|\u2013|to)\ ?(?:{_TIME}|{_CLOCK})|{_CLOCK}\ ?-\ ?{_TIME})
          (?:{_END}|(?={_MASK}(?![^\ ]))))
      | (?P<length>(?:(?:00:)?0{{0,2}}:[0-9][05]|0?[12]:[03]0)(?:/:?\d\d)?(?!\ ?[ap]m?\b){_END}
          | \d?\d[05](?:\ ?sec(?:ond)?s?|s|")(?!\w))
      | (?P<time>(?!\d\d?x\b){_TIME}{_END}-?)
      | (?P<day>(?:[01]?\d/[0-3]?\d|{MONTH_NAME}[a-z]{{0,6}}\.?[ -]?[0-3]?\d
          | [0-3]?\d-?{MONTH_NAME}|[01]\d-[0-3]\d){_END})
      | (?P<number>\d{{1,6}}x?(?![^\ *]|\ of\ \d))
      | (?P<days>{DAY_NAME}(?:[-,/]?(?=(?-i:[A-Z])){DAY_NAME}){{0,6}}(?:/|(?![^\ ])))
      | (?P<word>page\ \d+(?:\ of\ \d+)?|\d+\ of\ \d+|-(?=\d\d?/|{MONTH_NAME})|[^\ $]+|\$))""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_MAY_HOLD_DATE = re.compile(r"\d\D+\d\d|\d{4}")
# `OCT05-OCT09` and `Oct 5-09` hold no date in 2009.
_YEARLESS_RANGE = re.compile(rf"(?i){MONTH_NAME}(?:\d\d-{MONTH_NAME}|[a-z]* \d\d?-)\d\d(?![\d/,-])")
_LAST_DAY = re.compile(r"-\d\d?")  # of `10/5-9`
_DIGITS = re.compile(r"\d+")
# What OCR makes of a table's rules, dashes, the spaces around a date, a dollar sign, 0 and 1.
_MISREADINGS = (
    (re.compile(r"[|\[\]{}_~\u2018\u201c]"), " "),
    (re.compile(r"[\u2014\u2013]"), "-"),
    (re.compile(r"^1(?=\d\d/\d\d/\d\d)"), ""),
    (re.compile(r"^\d+(?=[01]\d/\d\d/\d\d)"), r"\g<0> "),
    (re.compile(r"/\d\d/(?:20)?\d\d(?=\d\d?:\d\d|\d\d/\d\d/)"), r"\g<0> "),
    (re.compile(r"(?<=[A-Z])\$(?=\d+[A-Z])"), "S"),
    (re.compile(r"(?<=\d)\$(?=\d*\.\d\d$)"), "5"),
    (re.compile(r"^(\$\d+)/(?=\d+\.\d\d$)"), r"\1"),
    (re.compile(r"(?<=\d)[.,]{2}(?=\d\d)"), "."),
    (re.compile(r"(?<!\w)[S\u00a7](?=[\d,]+[.,]\d\d\b)"), "$"),
    (re.compile(r"(?<=[\d$,./])[Oo](?=[\dOo,./]|\b)|\b[Oo](?=\d/)|^O$"), "0"),
    (re.compile(r"(?<=[\d$/])[lI](?=[\d,./])|^[lI]$"), "1"),
)


# A cell before it has a place on a page: its kind, text, value, and first and last word.
Piece = tuple[Kind, str, Any, int, int]


@dataclass(eq=False, slots=True)
class ScheduleCell:
    kind: Kind
    text: str
    value: Any  # by kind: a date, Decimal, int, Days or None
    x0: float
    x1: float
    word: int  # the page's index of its first word
    phrase: int  # the same for cells that only spaces separate
    role: str = ""  # what its column's caption says it is


@lru_cache(maxsize=32768)
def cut(phrase: str, is_ocr: bool) -> list[Piece]:
    words = [_mended(word) for word in phrase.split(" ")] if is_ocr else phrase.split(" ")
    text = " ".join(words)
    ends = list(accumulate([len(word) + 1 for word in words]))
    pieces: list[Piece] = []
    position = 0
    for day, start, end in [*_dates_in(text), (None, len(text), len(text))]:
        for match in _CELL.finditer(text, position, start):
            kind, value = _typed(match.lastgroup, match[0])
            first, last = match.span()
            if (
                kind == "word"
                and pieces
                and pieces[-1][0] == "day"
                and _LAST_DAY.fullmatch(match[0])
            ):
                kind, value = _typed("day", f"{pieces[-1][2].month}/{match[0][1:]}")
            pieces.append((kind, match[0], value, bisect(ends, first), bisect(ends, last)))
        if day:
            pieces.append(("date", text[start:end], day, bisect(ends, start), bisect(ends, end)))
        position = end
    return pieces


def _dates_in(text: str) -> Iterable[tuple[date, int, int]]:
    if not _MAY_HOLD_DATE.search(text) or ("-" in text and _YEARLESS_RANGE.search(text)):
        return ()
    return (", 20" in text and list(find_short_ranges(text))) or find_dates(text)


@lru_cache(maxsize=32768)
def _mended(word: str) -> str:
    for misreading, meant in _MISREADINGS:
        word = misreading.sub(meant, word)
    return word


def _typed(kind: Any, text: str) -> tuple[Kind, Any]:
    value: Any = None
    match kind:
        case "money":
            value = parse_amount(text.rstrip(".,:").replace(" ", ""))
        case "day":
            value = without_year(text)
        case "number":
            value = int(text.rstrip("xX"))
        case "length":
            value = seconds_of(text)
        case "days":
            value = parse_names(text)
        case "mask":
            return kind, parse_mask(text)
        case _:
            return kind, None
    return (kind, value) if value is not None else ("word", None)


def without_year(text: str) -> date | None:
    day = parse_date(f"{text}/2020") or parse_date(f"{text}-2020")
    return day and day.replace(year=NO_YEAR)


def seconds_of(text: str) -> int:
    """A spot's length. Of a pair of bookends, `:15/:15`, the first."""
    seconds = 0
    for part in _DIGITS.findall(text.partition("/")[0]):
        seconds = seconds * 60 + int(part)
    return seconds
