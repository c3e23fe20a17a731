"""Adds sponsor or donor ids to a user's own table."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import lightgbm as lgb
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.arrow import with_columns
from deepform_dagster.ledger.distinct import distinct_rows
from deepform_dagster.ledger.linking import linker
from deepform_dagster.ledger.linking.donors import Contributions
from deepform_dagster.ledger.linking.place_and_year import Spelling
from deepform_dagster.ledger.linking.register import Register
from deepform_dagster.ledger.linking.spellings import Spellings
from deepform_dagster.ledger.places.markets import state_code
from deepform_dagster.ledger.profiles.sponsors import profile_sponsors, profiles_for
from deepform_dagster.ledger.references import References
from deepform_dagster.ledger.sponsors import SPONSOR_COLUMNS, keys_of_rows, link_spellings
from deepform_dagster.schema.ledger import UNKNOWN_YEAR
from deepform_dagster.schema.sponsors import PROFILE_COLUMNS
from deepform_dagster.tables.read import read_table, read_text
from deepform_dagster.values import comparable, election_year

_ADJUSTING_ROUNDS = 40
# As the FEC's bulk files, its website and most state systems head them, after any "contributor".
_DONOR_HEADINGS = {
    "name": ("name", "fullname", ""),
    "last": ("lastname", "last", "surname"),
    "first": ("firstname", "first"),
    "middle": ("middlename", "middle"),
    "suffix": ("suffix",),
    "city": ("city",),
    "state": ("state", "st"),
    "zip": ("zip", "zipcode", "zip5", "postalcode"),
    "employer": ("employer",),
    "occupation": ("occupation",),
}
_FEC_BULK_HEADER = (
    "CMTE_ID|AMNDT_IND|RPT_TP|TRANSACTION_PGI|IMAGE_NUM|TRANSACTION_TP|ENTITY_TP|NAME|CITY|STATE"
    "|ZIP_CODE|EMPLOYER|OCCUPATION|TRANSACTION_DT|TRANSACTION_AMT|OTHER_ID|TRAN_ID|FILE_NUM"
    "|MEMO_CD|MEMO_TEXT|SUB_ID"
)
_FEC_BULK_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:C\d{8}|CMTE_ID)(?:\|[^|\n]*){20}$", re.M)


def read_contributions(path: Path, required: Sequence[str]) -> pa.Table:
    """Any table, or the FEC's itcont.txt, which has no header and never quotes a cell."""
    names = _FEC_BULK_HEADER.split("|")
    if not (path.is_file() and {*required} <= {*names} and _is_fec_bulk(path)):
        return read_table(path, required)
    text = read_text(path).removeprefix(_FEC_BULK_HEADER)
    as_text = csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
    )
    try:
        return csv.read_csv(
            pa.BufferReader(text.encode()),
            csv.ReadOptions(column_names=names),
            csv.ParseOptions(delimiter="|", quote_char=False),
            as_text,
        )
    except pa.ArrowInvalid as error:
        raise DeepformError(f"Cannot read {path}: {error}") from error


def _is_fec_bulk(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_FEC_BULK_START.match(file.readline(10_000)))


class NameColumns(NamedTuple):
    """The user's columns that say who advertised, and where and when."""

    advertiser: str
    state: str | None = None
    year: str | None = None


def with_sponsors(
    table: pa.Table,
    columns: NameColumns,
    *,
    known_ids: str | None,
    model: lgb.Booster,
    previous: pa.Table | None,
    overrides: pa.Table | None,
    references: References,
    with_profiles: bool,
) -> tuple[pa.Table, pa.Table, lgb.Booster]:
    """Gives the table with sponsors, its SPELLINGS, and the model.

    The model has learned from the column `known_ids` if there is one.
    """
    uses = _uses(table, columns)
    rows, order = distinct_rows(uses, Spelling._fields)
    own = [Spelling(*(cell or "" for cell in row)) for row in rows]
    counts = Counter({own[number]: count for number, count in Counter(order.to_pylist()).items()})
    if known_ids:
        pairs = zip(uses["advertiser"].to_pylist(), table[known_ids].to_pylist(), strict=True)
        truth = {name: known for name, known in pairs if name and known}
        examples = Spellings(map(Spelling, filter(None, (s.advertiser for s in own))), Register({}))
        model = _adjusted(model, examples.compared, examples.true_ids(truth))
    if previous is not None:
        kept = {
            name: previous[name]
            for name in ("sponsor_id", "sponsor")
            if name in previous.column_names
        }
        previous = with_columns(_uses(previous, columns), **kept).filter(
            pc.field("sponsor_id").is_valid()
        )
    spellings = link_spellings(
        counts, previous=previous, overrides=overrides, references=references, model=model
    )
    row_of = {spelling: row for row, spelling in enumerate(keys_of_rows(spellings))}
    found = spellings.take(pa.array(map(row_of.get, own), pa.int64()).take(order))
    added = {name: found[name] for name in SPONSOR_COLUMNS}
    if with_profiles:
        found = with_columns(found, election_year=found["election_year"].fill_null(UNKNOWN_YEAR))
        profiles = profiles_for(found, profile_sponsors(found, spellings, references))
        added = {column.name: profiles[column.name] for column in PROFILE_COLUMNS}
    return _with_columns(table, added), spellings, model


def _uses(table: pa.Table, columns: NameColumns) -> pa.Table:
    """The columns of SPELLINGS that the user's table gives."""
    uses = {"advertiser": table[columns.advertiser]}
    for name, column, read in (
        ("state", columns.state, state_code),
        ("election_year", columns.year, _election_year),
    ):
        if column and column in table.column_names:
            cells, order = distinct_rows(table, [column])
            try:
                uses[name] = pa.array([read(cell) or None for (cell,) in cells], pa.string()).take(
                    order
                )
            except DeepformError as error:
                raise DeepformError(f"In the column {column}, {error}") from error
    return pa.table(uses)


def _election_year(cell: str | None) -> str:
    """From a year, or a date that spells its year out."""
    year = re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)", cell or "")
    if not year and (cell or "").strip() not in ("", UNKNOWN_YEAR):
        raise DeepformError(f"{cell!r} has no four-digit year")
    return str(election_year(int(year[0]))) if year else ""


def with_donors(
    table: pa.Table, column: str | None, *, known_ids: str | None, model: lgb.Booster
) -> tuple[pa.Table, lgb.Booster]:
    contributions = Contributions(_donor_fields(table, column))
    if known_ids:
        ids = contributions.true_ids(table[known_ids].to_pylist())
        model = _adjusted(model, contributions.compared, ids)
    donor_ids = pa.array(contributions.link(model), pa.string())
    return _with_columns(table, {"donor_id": donor_ids}), model


def _adjusted(
    model: lgb.Booster, compared: linker.Comparisons, ids: Sequence[str | None]
) -> lgb.Booster:
    """Building on the shipped model means that a few known ids cannot make it much worse."""
    return linker.train([(compared, ids)], _ADJUSTING_ROUNDS, start=model)


def _donor_fields(table: pa.Table, column: str | None) -> pa.Table:
    # The FEC's exports have the committee's city and state too, under other prefixes.
    headings = {
        comparable(name).removeprefix("contributor").removeprefix("donor"): name
        for name in sorted(table.column_names, key=len)
    }
    found = {
        field: next((table[headings[each]] for each in spellings if each in headings), None)
        for field, spellings in _DONOR_HEADINGS.items()
    }
    blank = pa.nulls(len(table), pa.string())
    cells = {field: blank if values is None else values for field, values in found.items()}
    if column:
        cells["name"] = table[column]
    elif found["name"] is None:
        if found["last"] is None or found["first"] is None:
            raise DeepformError("The table has no column of donors' names; name one with --column")
        last, *given = (cells[part].fill_null("") for part in ("last", "first", "middle", "suffix"))
        cells["name"] = pc.binary_join_element_wise(last, ",", *given, " ")
    if all(found[field] is None for field in ("city", "zip", "employer")):
        raise DeepformError("A name alone cannot tell donors apart; add city, zip or employer")
    return pa.table(cells)


def _with_columns(table: pa.Table, columns: Mapping[str, pa.Array | pa.ChunkedArray]) -> pa.Table:
    """A column of the user's that has one of the new names is kept, as `input_<name>`."""
    for name, values in columns.items():
        kept = name
        while kept in table.column_names:
            kept = f"input_{kept}"
        if kept != name:
            table = table.rename_columns({name: kept})
        table = table.append_column(name, values)
    return table
