"""The stations that line items name, so that each station of an order gets its own dollars."""

from typing import NamedTuple

import pyarrow as pa

from deepform_dagster.ledger.arrow import with_columns
from deepform_dagster.ledger.counting.entries import call_signs, station_code
from deepform_dagster.ledger.distinct import distinct_rows
from deepform_dagster.ledger.places.facilities import Place
from deepform_dagster.ledger.places.locate import locate
from deepform_dagster.ledger.references import References
from deepform_dagster.schema.places import PLACES


class Outlets(NamedTuple):
    table: pa.Table
    """One row per `outlet`, in its order, with `station` and a place. Row 0 is blank."""
    printed: pa.Table
    """The `outlet` that each document's `row` means by each `station` of its lines."""


def find_outlets(documents: pa.Table, lines: pa.Table, references: References) -> Outlets:
    """Resolves the stations that lines print. The documents have their own places."""
    named = lines.filter(lines["station"].is_valid())
    printed = named.group_by(["row", "station"], use_threads=False).aggregate([])
    sightings = with_columns(documents.select(Place._fields).take(printed["row"]), printed)
    rows, order = distinct_rows(sightings, ["station", *Place._fields])
    codes = pa.table({"station": pa.array([row[0] for row in rows], pa.string())})
    found = [
        _outlet(station_code(code), Place(*own), Place(**place))
        for (code, *own), place in zip(rows, locate(codes, references).to_pylist(), strict=True)
    ]
    outlets = [("", Place()), *sorted(set(found), key=repr)]
    numbers = {outlet: number for number, outlet in enumerate(outlets)}
    table = with_columns(
        PLACES.from_rows(place._asdict() for _, place in outlets),
        station=pa.array([name for name, _ in outlets]),
        outlet=pa.array(range(len(outlets))),
    )
    meant = pa.array([numbers[outlet] for outlet in found], pa.int64()).take(order)
    return Outlets(table, with_columns(printed, outlet=meant))


def _outlet(code: str, own: Place, found: Place) -> tuple[str, Place]:
    """Names and places a line's station, given its document's place and what the code means."""
    if own.service == "CABLE":
        return code, own  # a zone or a system, which only its code tells from the others
    if own.call_sign and (code in (own.call_sign, own.letters) or found.call_sign == own.call_sign):
        return own.call_sign, own
    if found.call_sign:
        return found.call_sign, found if found.market else found._replace(market=own.market)
    if own.service == "TV" and own.call_sign and not call_signs(code):
        return own.call_sign, own  # one of its channels
    return code, Place(market=own.market)
