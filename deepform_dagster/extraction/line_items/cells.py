"""Cuts a printed phrase into typed cells: dates, money, times, lengths, days and plain words."""

import re
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, Literal

from deepform_dagster.extraction.line_items.days import DAY_NAME, parse_mask, parse_names
from deepform_dagster.misreadings import in_a_table
from deepform_dagster.values import (
    AMOUNT,
    DAY_WITHOUT_YEAR,
    MONTH,
    SLOT,
    TIME,
    find_dates,
    find_short_ranges,
    parse_amount,
    parse_day_without_year,
)

# A "day" is a date without a year.
Kind = Literal["date", "day", "money", "number", "length", "time", "slot", "mask", "days", "word"]

_MASK = (
    r"(?-i:(?=[^\ ]*--)[-\dMTWFSXhuaoer]{4,14}|(?![\d.]{7}|\d+-\d+\b)[-.\dMTWRFSUXYN]{7}"
    # OCR loses count of dashes and dots, and parts them.
    r"|[-.]*(?:[MTWFS]{3,6}[-.]+|[MTWFS]{1,2}(?:\.\.+|-*(?=\ --))|\d{3,6}-(?=\ -))(?:\ -+)*)"
)
_MAY_BE_TYPED = rf"[mtwrfsuxyn]{{7}}|{DAY_NAME}{{1,7}}\b|noon|mid|page|{MONTH}\b"
_END = r"(?![\w:%/]|[.,]\d)"
_CELL = re.compile(
    rf"""(?=[^\ ])(?:(?P<name>(?=[a-z]{{3}})(?!{_MAY_BE_TYPED})[a-z]+(?![^\ ]))  # a quick way out
      | (?P<money>(?=[(-]*\$){AMOUNT}[.,:]?|{AMOUNT}(?![^\ *]))
      | (?P<mask>{_MASK}(?![^\ ])|(?=[.\d]{{0,5}}\.\.)[.\d]{{7}}(?![.\d]))
      | (?P<slot>(?=[\dnm])(?:{SLOT}|[012]\d[03][05]-[012]\d[03][05])
          (?:{_END}|(?={_MASK}(?![^\ ])|(?-i:[A-Z][a-z])|:\d?(?!\d))))
      | (?P<length>(?:(?:00:)?0{{0,2}}:[0-9][05]|0?[12]:[03]0)(?:/:?\d\d)?(?!\ ?[ap]m?\b){_END}
          | \d?\d[05](?:\ ?sec(?:ond)?s?|s|")(?!\w))
      | (?P<time>(?!\d\d?x\b){TIME}{_END}-?)
      | (?P<day>{DAY_WITHOUT_YEAR}(?:st|nd|rd|th)?(?:{_END}|:(?![^\ ])))
      | (?P<number>\d{{1,6}}(?:x|[wd]|/w(?:k|eek))?(?![^\ *]|\ of\ \d))
      | (?P<days>{DAY_NAME}(?:[-,/]?(?=(?-i:[A-Z])){DAY_NAME}){{0,6}}(?:/|(?![^\ ])))
      | (?P<word>page\ \d+(?:\ of\ \d+)?|\d+\ of\ \d+|[-(](?=\d\d?/|{MONTH})
          | \([^\ $]*?\)(?=[A-Z])|[a-z]+(?=\d)(?={SLOT}{_END})|[^\ $]+|\$))""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
# A whole date, or a word that is never part of a time, a length or a date.
_ALONE = rf"(?i)\d\d?/\d\d?/(?:20)?\d\d|(?!{_MAY_BE_TYPED}|sec|week)[a-z]{{3,}}"
_stands_alone = lru_cache(maxsize=32768)(re.compile(_ALONE).fullmatch)
_MAY_HOLD_DATE = re.compile(r"\d\D+\d\d|\d{4}")
# `OCT05-OCT09` and `Oct 5-09` hold no date in 2009.
_YEARLESS_RANGE = re.compile(rf"(?i){MONTH}(?:\d\d-{MONTH}|[a-z]* \d\d?-)\d\d(?![\d/,-])")
_LAST_DAY = re.compile(r"-\d\d?")  # of `10/5-9`
_AFTER_DAY = re.compile(r"(?<=\d)(?:st|nd|rd|th)?:?$", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")


# A cell before it has a place on a page: its kind, text, value, and first and last word. If it
# takes up only part of those words, it has the shares of their width at which it starts and ends.
Piece = tuple[Kind, str, Any, int, int, tuple[float, float] | None]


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
    """Cuts a phrase part by part, since few phrases recur but most of their parts do."""
    words = phrase.split(" ")
    if is_ocr:
        return _lexed([in_a_table(word) for word in words])
    edges = [i for i, word in enumerate(words) if _stands_alone(word)] if words[1:] else []
    if not edges or ", 20" in phrase:
        return _lexed(words)
    pieces: list[Piece] = []
    for start, end in pairwise(sorted({0, *edges, *[i + 1 for i in edges], len(words)})):
        for kind, text, value, first, last, part in cut(" ".join(words[start:end]), is_ocr):
            pieces.append((kind, text, value, start + first, start + last, part))
    return pieces


def _lexed(words: list[str]) -> list[Piece]:
    text = " ".join(words)
    found: list[tuple[Kind, Any, int, int]] = []
    position = 0
    for day, start, end in [*_dates_in(text), (None, len(text), len(text))]:
        for match in _CELL.finditer(text, position, start):
            kind, value = _typed(match.lastgroup, match[0])
            if found and found[-1][0] == "day" and _LAST_DAY.fullmatch(match[0]):
                kind, value = _typed("day", f"{found[-1][1].month}/{match[0][1:]}")
            found.append((kind, value, *match.span()))
        if day:
            found.append(("date", day, start, end))
        position = end
    starts = [0, *accumulate([len(word) + 1 for word in words])]
    pieces: list[Piece] = []
    for kind, value, start, end in found:
        first, last = bisect(starts, start) - 1, bisect(starts, end) - 1
        left, width = starts[first], starts[last + 1] - 1 - starts[first]
        part = ((start - left) / width, (end - left) / width) if end - start < width else None
        pieces.append((kind, text[start:end], value, first, last, part))
    return pieces


def _dates_in(text: str) -> Iterable[tuple[date, int, int]]:
    if not _MAY_HOLD_DATE.search(text) or ("-" in text and _YEARLESS_RANGE.search(text)):
        return ()
    return (", 20" in text and list(find_short_ranges(text))) or find_dates(text)


def _typed(kind: Any, text: str) -> tuple[Kind, Any]:
    value: Any = None
    match kind:
        case "money":
            value = parse_amount(text.rstrip(".,:"))
        case "day":
            value = parse_day_without_year(_AFTER_DAY.sub("", text))
        case "number":
            value = int(_DIGITS.findall(text)[0])
        case "length":
            value = seconds_of(text)
        case "days":
            value = parse_names(text)
        case "mask":
            return kind, parse_mask(text)
        case "time" | "slot":
            return kind, None
    return (kind, value) if value is not None else ("word", None)


def seconds_of(text: str) -> int:
    """Reads a spot's length. A pair of bookends, `:15/:15`, is sold as one spot of their sum."""
    halves = ([*map(int, _DIGITS.findall(half))][::-1] for half in text.split("/"))
    return sum(part * 60**place for half in halves for place, part in enumerate(half))
