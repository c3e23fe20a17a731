"""From what a person typed or pointed at to a field's value and its place on the page."""

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.entries import station_code
from deepform_dagster.pipeline.corrections.changes import Fix
from deepform_dagster.reading.page import Page
from deepform_dagster.review.wording import FIELD_NAMES
from deepform_dagster.schema.fields import FIELD_TYPES
from deepform_dagster.values import Value, find_amounts, find_dates, parse_amount, parse_date
from deepform_dagster.workshop.labels.matching import match_values

MAX_LENGTH = 300


def typed_value(field: str, text: str) -> Value | None:
    """A blank means that the document does not print the field."""
    text = " ".join(text.split())
    if not text:
        return None
    value: Value | None = text
    example = ""
    if len(text) > MAX_LENGTH:
        raise DeepformError(f"{FIELD_NAMES[field]} is longer than {MAX_LENGTH} characters")
    if FIELD_TYPES[field] == "money":
        value, example = parse_amount(text), "an amount, such as $1,250.00"
    elif FIELD_TYPES[field] == "date":
        value, example = parse_date(text), "a date with the month first, such as 10/27/2020"
    elif field == "revision_num":
        value, example = str(int(text)) if text.isdecimal() else None, "a number, such as 2"
    elif field == "station":
        value, example = station_code(text) or None, "a call sign"
    if value is None:
        raise DeepformError(f"{FIELD_NAMES[field]} must be {example}, not “{text}”")
    return value


def marked_value(field: str, text: str) -> Value | None:
    """Words marked on a page may hold more than the value, as `10/01/20-10/07/20` does."""
    found: list[Value] = []
    if FIELD_TYPES[field] == "date":
        dates = [day for day, _, _ in find_dates(text)]
        found = list(dates[-1:] if field.endswith("_to") else dates[:1])
    elif FIELD_TYPES[field] == "money":
        found = [amount for amount, _, _ in find_amounts(text)]
    return found[0] if len(found) == 1 else typed_value(field, text.strip(" #:;,|"))


def located(field: str, value: Value | None, pages: list[Page]) -> Fix:
    """The value with the first place where it is printed, if it is."""
    for page in pages if value is not None else []:
        if runs := match_values([page], {field: value})[field].runs:
            return Fix(value, page.number, str(page.box_around(list(runs[0]))))
    return Fix(value)
