"""Turns what a person typed or pointed at into a field's value and its place on the page."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.counting.entries import station_code
from deepform_dagster.pipeline.corrections.changes import Fix
from deepform_dagster.reading.page import Page
from deepform_dagster.review.wording import as_typed
from deepform_dagster.schema.fields import FIELD_TITLES, FIELDS, TYPE_OF_FIELD, ValueType
from deepform_dagster.values import CENT, Value, comparable, find_amounts, find_dates, parse_date
from deepform_dagster.workshop.labels.matching import match_values

MAX_LENGTH = 300

# Stricter than the reader's amounts, which forgive what OCR does to points and brackets.
_FIGURE = r"(?:(?:\d{1,3}(?:[, ]\d{3}){1,3}|\d{1,12})(?:\.\d{0,2})?|\.\d\d?)"
_DEBIT = re.compile(rf"\$? ?{_FIGURE}", re.ASCII)
_CREDIT = re.compile(
    rf"(?:-\$?|\$-) ?{_FIGURE}|(?:\(\$?|\$\(){_FIGURE}\)|\$?{_FIGURE}(?:-| ?CR)",
    re.ASCII | re.IGNORECASE,
)
_CHANNEL = r"[A-Z0-9][A-Z0-9_.-]{1,11}"
_STATIONS = re.compile(rf"{_CHANNEL}(?:\+{_CHANNEL})*")
_PERIODS = [(name, name.replace("_from", "_to")) for name in FIELDS if name.endswith("_from")]


def _amount(text: str) -> Decimal | None:
    text = text.replace("\N{MINUS SIGN}", "-")
    is_credit = _CREDIT.fullmatch(text)
    if not (is_credit or _DEBIT.fullmatch(text)):
        return None
    amount = Decimal(re.sub(r"[^\d.]", "", text)).quantize(CENT)
    return -amount if is_credit else amount


def _station(text: str) -> str | None:
    code = re.sub(r" (?=[AF]M\b)", "-", re.sub(" ?[+/,] ?", "+", station_code(text)))
    return code if _STATIONS.fullmatch(code) else None


def _words(text: str) -> str | None:
    return text if comparable(text) else None


_READERS: dict[ValueType, tuple[Callable[[str], Value | None], str]] = {
    "amount": (_amount, "dollars and cents, such as $1,250.00 or (85.00)"),
    "date": (parse_date, "a date with the month first, such as 10/27/2020"),
    "revision": (lambda text: str(int(text)) if text.isdecimal() else None, "a number, such as 2"),
    "station": (_station, "a call sign or channel code, such as WTLV or KECI+KCFW"),
}


def is_wording(field: str) -> bool:
    """Whether the field holds words, which may be long and may wrap, and not a code or a figure."""
    return TYPE_OF_FIELD[field] not in (*_READERS, "identifier", "estimate")


def typed_value(field: str, text: str) -> Value | None:
    """Reads a typed value, or refuses it. A blank means that the document does not print one."""
    text = "".join(c for c in " ".join(text.split()) if unicodedata.category(c) not in ("Cc", "Cf"))
    if not text:
        return None
    if len(text) > MAX_LENGTH:
        raise DeepformError(f"{FIELD_TITLES[field]} is longer than {MAX_LENGTH} characters")
    read, example = _READERS.get(TYPE_OF_FIELD[field], (_words, "words or a number"))
    if (value := read(text)) is None:
        raise DeepformError(f"{FIELD_TITLES[field]} must be {example}, not “{text}”")
    return value


def marked_value(field: str, text: str) -> Value | None:
    """Reads words marked on a page, which may hold more than the value: `10/01/20-10/07/20`."""
    found: list[Value] = []
    if TYPE_OF_FIELD[field] == "date":
        dates = [day for day, _, _ in find_dates(text)]
        found = list(dates[-1:] if field.endswith("_to") else dates[:1])
    elif TYPE_OF_FIELD[field] == "amount":
        found = [amount for amount, _, _ in find_amounts(text)]
    return found[0] if len(found) == 1 else typed_value(field, text.strip(" #:;,|"))


def contradictions(values: Mapping[str, Any]) -> dict[tuple[str, str], str]:
    """Finds the pairs of a document's values that cannot both be right, each with the cause."""

    def said(name: str) -> str:
        return f"{FIELD_TITLES[name]} ({as_typed(values[name])})"

    found = {
        (end, start): f"{said(end)} cannot be before {said(start)}"
        for start, end in _PERIODS
        if values[start] and values[end] and values[end] < values[start]
    }
    net, gross = pair = "net_amount", "gross_amount"
    if None not in (values[net], values[gross]) and abs(values[net]) > abs(values[gross]):
        found[pair] = f"{said(net)} cannot be more than {said(gross)}"
    return found


def located(field: str, value: Value | None, pages: list[Page]) -> Fix:
    """Gives the value with the first place where it is printed, if it is."""
    for page in pages if value is not None else []:
        if runs := match_values([page], {field: value})[field].runs:
            return Fix(value, page.number, str(page.box_around(list(runs[0]))))
    return Fix(value)
