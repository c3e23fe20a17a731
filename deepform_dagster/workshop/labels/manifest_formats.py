"""The label manifests that can be read, and how each maps onto our fields."""

import json
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass

from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.tables.read import TextRow
from deepform_dagster.workshop.labels.label import FOLDS

_ABOUT_THE_FILE = ("documents", "main", "year", "url", "fold", "family", "is_scanned", "own_num")
_FIELD_NAME = re.compile("|".join(FIELDS))
_COLUMNS_2012 = {
    "file_id": "dc_slug",
    "contract_num": "contract_number",
    "advertiser": "committee",
    "agency": "agency",
    "station": "callsign",
    "gross_amount": "gross_amount",
    "url": "url",
}
_COLUMNS_2014 = {
    "file_id": "id",
    "linked_num": "alt_order_no",
    "advertiser": "advertiser",
    "agency": "agency_name",
    "flight_from": "flight_from",
    "flight_to": "flight_to",
    "revision_date": "revision_date",
}


@dataclass(frozen=True)
class Format:
    marker: str  # a column that only this format has
    translate: Callable[[TextRow], TextRow]  # to our column names, leaving out what is unknown


def _ours(row: TextRow) -> TextRow:
    """Translates our own format, in which a blank is unknown unless the file is fully labeled.

    So is a field that the row lists as `ambiguous` or `unsure`. Files of one `template` share a
    fold, so that cross-validation scores them on a layout that it has not seen.
    """
    is_full = bool(row.get("documents")) or "unsure" in row
    doubted = _FIELD_NAME.findall(f"{row.get('ambiguous')} {row.get('unsure')}")
    known = {name: text or None for name, text in row.items() if text != "" or is_full}
    if (template := row.get("template")) and not row.get("fold"):
        known["fold"] = str(zlib.crc32(template.encode()) % FOLDS)
    return {name: text for name, text in known.items() if name not in doubted}


def _renamed(row: TextRow, columns: dict[str, str]) -> TextRow:
    return {ours: row[theirs] for ours, theirs in columns.items() if row.get(theirs)}


def _propublica_2012(row: TextRow) -> TextRow:
    return _renamed(row, _COLUMNS_2012) | {"year": "2012"}


def _byrnes_2014(row: TextRow) -> TextRow:
    # `advertiser` was tidied for analysis; `advertiser_original` is nearer to the print.
    known = _renamed(row, _COLUMNS_2014) | _renamed(row, {"advertiser": "advertiser_original"})
    station, underscore, _ = (row.get("id") or "").partition("_")
    if underscore:
        known["station"] = station
    order, *revision = re.split(r" [-/] ", row.get("order_revision") or "", maxsplit=1)
    if order:
        known["contract_num"] = order.replace(" ", "")  # gaps left by OCR
    if revision:
        known["revision_num"] = revision[0]
    return known | {"year": "2014"}


def _due(row: TextRow) -> TextRow:
    annotations = json.loads(row.get("annotations") or "[]")
    known: TextRow = {
        entry["key"]: str(entry["values"][0]["value"]) for entry in annotations if entry["values"]
    }
    return _with_own_num(known | {"file_id": row.get("name")})


def _deepform_2020(row: TextRow) -> TextRow:
    """Translates the Deepform project's CSV, or one of ours that has an `issues` column too."""
    return _ours(row) if row.keys() & {"invoice_num", "documents"} else _with_own_num(_ours(row))


def _with_own_num(row: TextRow) -> TextRow:
    """Renames `contract_num`, which these labellers also used for an invoice's number."""
    number = re.split(r" [/(]", row.get("contract_num") or "")[0]  # without a revision
    return {name: text for name, text in row.items() if name != "contract_num"} | {
        "own_num": number
    }


FORMATS = (
    Format("dc_slug", _propublica_2012),
    Format("order_revision", _byrnes_2014),
    Format("annotations", _due),
    Format("issues", _deepform_2020),
    Format("file_id", _ours),
)
COLUMNS = (
    *(manifest_format.marker for manifest_format in FORMATS),
    *FIELDS,
    *_ABOUT_THE_FILE,
    *_COLUMNS_2012.values(),
    *_COLUMNS_2014.values(),
    *("ambiguous", "unsure", "template"),
    "advertiser_original",
    "name",
)
