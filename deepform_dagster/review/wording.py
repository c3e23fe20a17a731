"""How names and values are written on the page."""

from collections.abc import Callable
from datetime import date
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from deepform_dagster.pipeline.corrections.reviews import stored_value
from deepform_dagster.plurals import counted
from deepform_dagster.schema.doubts import doubts_in
from deepform_dagster.schema.fields import FIELD_TITLES
from deepform_dagster.schema.table import Row
from deepform_dagster.values import Value

_FIRST = ("gross_amount", "net_amount", "advertiser", "station", "contract_num")
# In the order of the form: what a total rests on comes first.
FIELD_NAMES = {name: FIELD_TITLES[name] for name in (*_FIRST, "flight_from", "flight_to")}
FIELD_NAMES |= FIELD_TITLES


def dollars(amount: Decimal | None, places: int = 0) -> str:
    if amount is None:
        return "\N{EM DASH}"
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{'-' if amount < 0 else ''}${abs(amount):,.{places}f}"


def as_typed(value: Value | None) -> str:
    """Writes a value as filings print it, so that the two are easy to compare."""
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


def reasons(document: Row) -> list[str]:
    """Gives a sentence for each of a document's doubts."""
    return [
        sentence(doubt.in_words(FIELD_TITLES.get(doubt.field, "").lower()))
        for doubt in doubts_in(document["doubts"])
    ]


def set_aside_note(rows: list[Row]) -> str:
    """Names the corrections that these rows of the record set aside, if any."""
    names = [
        f"{FIELD_TITLES[row['field']]} ({as_typed(stored_value(row, 'old_value')) or 'blank'})"
        for row in rows
        if row["action"] == "set_aside"
    ]
    lead = "These corrections were about pages that joined another document, and are set aside"
    return f"{lead}: {', '.join(names)}." if names else ""


def field_titles(names: str) -> str:
    """Turns a `corrected_fields` column into words."""
    titles = (FIELD_TITLES.get(name, name.replace("_", " ")) for name in names.split("; "))
    return ", ".join(titles).lower()


def sentence(text: str | None) -> str:
    return text[0].upper() + text[1:] if text else ""


def kind_name(kind: str | None) -> str:
    return sentence((kind or "").replace("_", " "))


FILTERS: tuple[Callable[..., Any], ...] = (
    dollars,
    as_typed,
    stored_value,
    day,
    period,
    reasons,
    set_aside_note,
    field_titles,
    sentence,
    kind_name,
    counted,
)
