"""How names and values are written on the page."""

import re
from collections.abc import Callable
from datetime import date
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from deepform_dagster.pipeline.corrections.reviews import stored_value
from deepform_dagster.values import Value

# In the order of the form: what a total rests on comes first.
FIELD_NAMES = {
    "gross_amount": "Gross",
    "net_amount": "Net",
    "advertiser": "Advertiser",
    "station": "Station",
    "contract_num": "Contract no.",
    "flight_from": "Flight start",
    "flight_to": "Flight end",
    "agency": "Agency",
    "linked_num": "Linked no.",
    "revision_num": "Revision no.",
    "revision_date": "Revision date",
    "invoice_num": "Invoice no.",
    "billing_from": "Billing start",
    "billing_to": "Billing end",
}
_FIELD = re.compile(r"\b(?:{})\b".format("|".join(FIELD_NAMES)))


def dollars(amount: Decimal | None, places: int = 0) -> str:
    if amount is None:
        return "\N{EM DASH}"
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{'-' if amount < 0 else ''}${abs(amount):,.{places}f}"


def as_typed(value: Value | None) -> str:
    """As filings print it, so that the two are easy to compare."""
    if isinstance(value, Decimal):
        return dollars(value, 2)
    return f"{value:%m/%d/%Y}" if isinstance(value, date) else value or ""


def day(value: date) -> str:
    return f"{value:%b} {value.day}, {value.year}"


def period(start: date | None, end: date | None) -> str:
    if not (start and end) or start == end:
        return day(only) if (only := start or end) else ""
    first = day(start).removesuffix(f", {end.year}")
    return f"{first} \N{EN DASH} {day(end)}"


def in_words(text: str | None) -> str:
    """A sentence that names columns, as a person would write it."""
    named = _FIELD.sub(lambda match: FIELD_NAMES[match[0]].lower(), text or "")
    return sentence(named.replace(" no.", " number"))


def sentence(text: str | None) -> str:
    return text[0].upper() + text[1:] if text else ""


def kind_name(kind: str | None) -> str:
    return sentence((kind or "").replace("_", " "))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


FILTERS: tuple[Callable[..., Any], ...] = (
    dollars,
    as_typed,
    stored_value,
    day,
    period,
    in_words,
    sentence,
    kind_name,
    counted,
)
