"""Downloads the FCC's facility table, and reads it in the CDBS or the LMS layout."""

import io
import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger import bulk_files
from deepform_dagster.tables.read import decode

TABLE = "facility.dat"
_DAILY_FILES = "https://enterpriseefiling.fcc.gov/dataentry/api/download/dbfile"
# Each column's place in CDBS, which has no header, and its heading in LMS.
_COLUMNS = {
    "city": (0, "community_served_city"),
    "state": (1, "community_served_state"),
    "call_sign": (5, "callsign"),
    "service_code": (10, "service_code"),
    "facility_id": (14, "facility_id"),
    "status": (16, "facility_status"),
    "network": (26, "network_affiliation"),
    "market": (27, "nielsen_dma_rank"),
}
_CDBS_WIDTH = 30
_ROW_END = re.compile(r"\|\^\|?\s*")
_MOST_RAGGED = 0.01  # of the rows; the FCC does not escape a `|` that someone typed


def download_facilities(folder: Path) -> None:
    """Saves the newest daily table as `folder/facility.dat`, once it has proved readable."""
    errors = []
    for url in _addresses():
        try:
            return _download(url, folder)
        except DeepformError as error:  # each day's table appears during that day
            errors.append(error)
    raise min(errors, key=lambda error: isinstance(error, bulk_files.NotPublishedError))


def _addresses() -> list[str]:
    root = os.environ.get("DEEPFORM_STATIONS_URL", _DAILY_FILES).rstrip("/")
    if root.endswith(".zip"):
        return [root]
    days = (datetime.now(UTC) - timedelta(days=ago) for ago in range(3))
    return [*(f"{root}/{day:%m-%d-%Y}/facility.zip" for day in days), f"{root}/facility.zip"]


def _download(url: str, folder: Path) -> None:
    with bulk_files.downloaded(url, TABLE) as table:
        data = table.read()
        _parse(data)
    bulk_files.save(io.BytesIO(data), folder / TABLE)


def facility_files(folder: Path) -> list[Path]:
    return bulk_files.files_named(folder, "facility*.dat", "facility*.zip")


def read_facility_rows(folder: Path) -> pa.Table:
    """The rows that have a US call sign, from the file that was put in the folder last."""
    paths = facility_files(folder)
    if not paths:
        raise DeepformError(f"{folder} holds no facility.zip or facility.dat from the FCC")
    with bulk_files.opened(max(paths, key=lambda path: path.stat().st_mtime), TABLE) as table:
        return _parse(table.read())


def _parse(data: bytes) -> pa.Table:
    # A cell can hold a line break, so only `|^|` ends a row.
    *rows, rest = _ROW_END.split(decode(data).replace("\r", "").replace("\n", " ").lstrip())
    if not rows:
        raise ValueError("it is not the FCC's facility table, whose rows end with |^|")
    if rest:
        raise ValueError("it is cut off in the middle of a row")
    names = _names(rows[0])
    wanted = [name for name in (*_COLUMNS, "active_ind") if name in names]
    table = csv.read_csv(
        pa.BufferReader("\n".join(rows).encode()),
        csv.ReadOptions(column_names=names),
        csv.ParseOptions(delimiter="|", quote_char=False, invalid_row_handler=lambda _: "skip"),
        csv.ConvertOptions(include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())),
    )
    if len(rows) - len(table) > max(1, _MOST_RAGGED * len(rows)) or not len(table):
        raise ValueError(f"its rows do not have the {len(names)} columns of the FCC's table")
    cells = {name: pc.utf8_upper(pc.utf8_trim_whitespace(table[name])) for name in wanted}
    is_wanted = pc.match_substring_regex(cells["call_sign"], "^[KW]")
    if "active_ind" in cells:
        is_wanted = pc.and_(is_wanted, pc.equal(cells.pop("active_ind"), "Y"))
    return pa.table(cells).filter(is_wanted)


def _names(first_row: str) -> list[str]:
    headings = [heading.strip() for heading in first_row.lower().split("|")]
    if "callsign" not in headings:
        places = {place: name for name, (place, _) in _COLUMNS.items()}
        return [places.get(place, str(place)) for place in range(_CDBS_WIDTH)]
    ours = {heading: name for name, (_, heading) in _COLUMNS.items()}
    if missing := [heading for heading in ours if heading not in headings]:
        raise ValueError(f"it has no column named {', '.join(missing)}")
    return [ours.get(heading, heading) for heading in headings]
