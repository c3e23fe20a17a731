"""The typed values that a piece of text could be stating."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from deepform_dagster.schema.fields import ValueType
from deepform_dagster.values import (
    CENT,
    Value,
    comparable,
    find_amounts,
    find_dates,
    find_short_ranges,
)

PHONE = re.compile(r"\(?\d{3}[).-] ?\d{3}[.-]\d{4}")
CALL_SIGN = re.compile(r"\b[KW][A-Z]{2,3}\b")
_IDENTIFIER = re.compile(
    r"(?<![\w$.,])(?:[A-Z]{1,5}[_-]?)?(?:\d\d-(?=\d{4}))?\d{3}[\w-]*(?![\w%]|[.,:]\d)"
)
_SUFFIX = re.compile(r"(?:-\w{1,3}|[Rr]\d)$")
_SMALL_NUMBER = re.compile(r"(?:^|(?<=[ /#(Rrv-]))\d{1,3}(?=$|[ )])")
_STATION = re.compile(
    r"(?<![\w+])(?P<call>(?:[KW][A-Z]{2,3}\+)*[A-Z]{3,6}(?:_[A-Z]+)?(?:\d\d?(?:\.\d)?)?)(?!\w)"
)
_ACCOUNT_CODE = re.compile(r"\s*(?:[({\[]\s?\d\w*[)}\]]?(?:/\S*)?|[-#] ?\d{5,})$|^\(\d+\) ")
_LEAD_IN = re.compile(
    r"[^:]*: ?|(?:on behalf of|paid for by|c/o|account|candidate(?:/\w+)?|[A-Z]?\d{3,} ?-?) ",
    re.IGNORECASE,
)
_SPECKS = " |_:;"
_LETTERS = re.compile(r"[A-Za-z]{2}")


class Mention(NamedTuple):
    type: ValueType
    value: Value
    key: str  # equal for equal values
    start: int  # offsets in the text
    end: int
    is_trimmed: bool = False  # a suffix, prefix or account code was left out


def _mention(kind: ValueType, value: Value, span: tuple[int, int], trim: bool = False) -> Mention:
    return Mention(kind, value, comparable(value), *span, trim)


def figures_in(text: str) -> Iterator[Mention]:
    """Dates, amounts and identifiers."""
    for find in (find_short_ranges, find_dates):
        for day, start, end in find(text):
            yield _mention("date", day, (start, end))
            text = text[:start] + " " * (end - start) + text[end:]
    for amount, start, end in find_amounts(text):
        yield _mention("amount", amount, (start, end))
    if PHONE.search(text):
        return
    for match in _IDENTIFIER.finditer(text):
        number = match.group().rstrip("-_")
        if len(number) > 3 or number == text:
            yield _mention("identifier", number, match.span())
        if (base := without_suffix(number)) != number:
            yield _mention("identifier", base, match.span(), trim=True)


def without_suffix(number: str) -> str:
    return _SUFFIX.sub("", number)


def bare_amount(digits: str) -> Mention:
    return _mention("amount", Decimal(digits).quantize(CENT), (0, len(digits)))


def header_values_in(text: str) -> Iterator[Mention]:
    """Names, call signs and revision numbers. Nearly any text could be one of these."""
    if PHONE.search(text) or "$" in text[:2]:
        return
    if name := name_in(text):
        yield name
    if (lead_in := _LEAD_IN.match(text)) and (name := name_in(text[lead_in.end() :])):
        yield name._replace(start=lead_in.end(), end=len(text), is_trimmed=True)
    for match in _STATION.finditer(text):
        call = match["call"]
        if call[0] in "KW" or len(text) < 12 or f"({call}" in text or f"{call}-TV" in text:
            yield _mention("station", call, match.span(), trim=text[match.end() :].startswith("-"))
    for match in _SMALL_NUMBER.finditer(text):
        yield _mention("revision", str(int(match.group())), match.span())


def name_in(text: str) -> Mention | None:
    name = _ACCOUNT_CODE.sub("", text.rstrip(_SPECKS)).strip(_SPECKS).lstrip(") ")
    if not _LETTERS.search(name) or len(name) > 120:
        return None
    return _mention("name", name, (0, len(text)))
