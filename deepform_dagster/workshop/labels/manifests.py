"""Reads label manifests and combines them into one label per file."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from deepform_dagster.errors import DeepformError
from deepform_dagster.schema.fields import FIELD_TYPES, FIELDS
from deepform_dagster.schema.kinds import KINDS, Section
from deepform_dagster.tables.read import TextRow, read_rows
from deepform_dagster.values import YEARS, Value, election_year, parse_amount, parse_date
from deepform_dagster.workshop.labels.label import Label
from deepform_dagster.workshop.labels.manifest_formats import COLUMNS, FORMATS

_DATE_FIELDS = [field for field in FIELDS if FIELD_TYPES[field] == "date"]
_DETAILS = ("year", "url", "fold", "family", "is_scanned", "own_num")
_MIDNIGHT = re.compile(r"[T ](00?:00(:00(\.0+)?)?|12:00(:00)? ?AM)Z?$", re.IGNORECASE)
_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d\d(\d\d)?\b")
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+")  # what a spreadsheet makes of a long id
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
_FORMS = {
    "text": "numbers in full, in a column formatted as text",
    "date": "dates as YYYY-MM-DD",
    "money": "amounts as 1234.50",
}


class Malformed(NamedTuple):
    """A label that could not be read, and so is unknown."""

    file_id: str
    field: str
    text: str


@dataclass(frozen=True)
class Manifest:
    labels: list[Label]
    malformed: list[Malformed]


def read_manifests(paths: Iterable[Path]) -> list[Label]:
    return combine_manifests(paths).labels


def combine_manifests(paths: Iterable[Path]) -> Manifest:
    """Reads manifests into one label for each file. Its first row wins, and others fill in."""
    labels: dict[str, Label] = {}
    malformed: list[Malformed] = []
    for path in paths:
        manifest = _read_manifest(path)
        malformed += manifest.malformed
        for label in manifest.labels:
            first = labels.get(label.file_id)
            labels[label.file_id] = filled_in(first, label) if first else label
    return Manifest(list(labels.values()), malformed)


def filled_in(first: Label, later: Label) -> Label:
    """The first label, with what it leaves unknown taken from the later one."""
    sectioned = first if first.sections else later
    return replace(
        first,
        values=later.values | first.values,
        sections=sectioned.sections,
        main=sectioned.main,
        **{name: getattr(later, name) for name in _DETAILS if getattr(first, name) is None},
    )


def label_record(label: Label) -> dict[str, Any]:
    """The label as a row of our own format, ready for `json.dumps`."""
    about = {name: getattr(label, name) for name in _DETAILS}
    return {
        "file_id": label.file_id,
        **({"documents": label.sections, "main": label.main} if label.sections else {}),
        **{field: None if value is None else str(value) for field, value in label.values.items()},
        **{name: value for name, value in about.items() if value is not None},
    }


def _read_manifest(path: Path) -> Manifest:
    rows = read_rows(path, optional=COLUMNS)
    if not rows:
        raise DeepformError(f"{path} holds no labels")
    columns = {name for row in rows for name in row}
    translate = next((each.translate for each in FORMATS if each.marker in columns), None)
    if translate is None:
        raise DeepformError(f"{path} is not a label manifest: it has no file_id column")
    manifest = Manifest([], [])
    translated = []
    for number, row in enumerate(rows, start=1):
        try:
            translated.append(translate(row))
            manifest.labels.append(_label(translated[-1], manifest.malformed))
        except (ValueError, TypeError, LookupError) as error:
            raise DeepformError(f"Cannot read row {number} of {path}: {error}") from error
    _refuse_day_first(path, translated)
    _refuse_unreadable_column(path, manifest)
    if not any(label.values or label.sections or label.own_num for label in manifest.labels):
        raise DeepformError(f"{path} holds no labels: it needs columns such as {', '.join(FIELDS)}")
    return manifest


def _label(row: TextRow, malformed: list[Malformed]) -> Label:
    file_id = (row.get("file_id") or "").strip()
    if not file_id:
        raise ValueError("it has no file id")
    values: dict[str, Value | None] = {}
    for field in (field for field in FIELDS if field in row):
        text = normalize("NFC", " ".join((row[field] or "").split()))
        parse = _call_sign if field == "station" else _PARSERS[FIELD_TYPES[field]]
        value = parse(text) if text else None
        if text and value is None:
            malformed.append(Malformed(file_id, field, text))
        else:
            values[field] = value
    sections = _sections(row.get("documents"))
    main = _whole_number(row, "main") or 0
    if sections and main >= len(sections):
        raise ValueError(f"main is {main}, but documents count from 0 and it has {len(sections)}")
    is_scanned = (row.get("is_scanned") or "").lower()
    return Label(
        file_id,
        values,
        sections,
        main,
        year=_whole_number(row, "year") or _election_year(values),
        url=row.get("url"),
        fold=_whole_number(row, "fold"),
        family=row.get("family"),
        is_scanned=is_scanned in ("true", "yes", "y", "1") if is_scanned else None,
        own_num=_text(row.get("own_num") or "") or None,
    )


def _text(text: str) -> str | None:
    return None if _ROUNDED_NUMBER.fullmatch(text) else text


def _date(text: str) -> date | None:
    """Parses a date, or the count of days that a spreadsheet saves for an unformatted one."""
    if days := re.fullmatch(r"([0-9]{5})([.,]0+)?", text):
        day = _SPREADSHEET_DAY_ZERO + timedelta(int(days[1]))
        return day if day.year in YEARS else None
    return parse_date(_MIDNIGHT.sub("", text))


_PARSERS: dict[str, Callable[[str], Value | None]] = {
    "text": _text,
    "date": _date,
    "money": parse_amount,
}


def _call_sign(text: str) -> str:
    return text.upper().removesuffix("-TV")


def _whole_number(row: TextRow, name: str) -> int | None:
    text = (row.get(name) or "").strip().removesuffix(".0")
    if text and not re.fullmatch("[0-9]{1,9}", text):
        raise ValueError(f"{name} must be a whole number, not {text!r}")
    return int(text) if text else None


def _sections(text: str | None) -> tuple[Section, ...]:
    expected = f"documents must list [first_page, last_page, kind] with kinds {', '.join(KINDS)}"
    try:
        sections = tuple(
            Section(int(first), int(last), str(kind).strip().lower())
            for first, last, kind in json.loads(text or "[]")
        )
    except (ValueError, TypeError) as error:
        raise ValueError(expected) from error
    previous_page = 0
    for section in sections:
        if section.kind not in KINDS or not previous_page < section.first_page <= section.last_page:
            raise ValueError(f"{expected}, in order, from page 1")
        previous_page = section.last_page
    return sections


def _election_year(values: dict[str, Value | None]) -> int | None:
    day = values.get("flight_to") or values.get("flight_from")
    return election_year(day.year) if isinstance(day, date) else None


def _refuse_day_first(path: Path, rows: list[TextRow]) -> None:
    """Refuses a file with the day first, in which 03/02/2020 would be read as another day."""
    texts = (row.get(field) or "" for row in rows for field in _DATE_FIELDS)
    dates = [match for text in texts if (match := _NUMERIC_DATE.match(text.strip()))]
    month_first = sum(int(match[3]) > 12 for match in dates)
    day_first = [match[0] for match in dates if int(match[1]) > 12 or match[2] == "."]
    if len(day_first) > month_first:
        raise DeepformError(
            f"{path} seems to put the day before the month, as in {day_first[0]}; "
            "write dates as YYYY-MM-DD"
        )


def _refuse_unreadable_column(path: Path, manifest: Manifest) -> None:
    """Refuses a file in which most of a column is unreadable. A few bad values are slips."""
    for field, count in Counter(each.field for each in manifest.malformed).items():
        if count > max(1, sum(label.values.get(field) is not None for label in manifest.labels)):
            text = next(each.text for each in manifest.malformed if each.field == field)
            raise DeepformError(
                f"most values of {field} in {path} cannot be read, such as {text!r}; "
                f"write {_FORMS[FIELD_TYPES[field]]}"
            )
