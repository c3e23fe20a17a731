"""Adds sponsor or donor ids to a user's own table."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import lightgbm as lgb
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.linking import linker
from deepform_dagster.ledger.linking.donors import Contributions
from deepform_dagster.ledger.linking.spellings import Spelling, Spellings
from deepform_dagster.ledger.references import References
from deepform_dagster.ledger.sponsors import link_spellings
from deepform_dagster.tables.read import read_table, read_text
from deepform_dagster.values import comparable

_ADJUSTING_ROUNDS = 40
_SPONSOR_COLUMNS = ("sponsor_id", "sponsor", "fec_committee_id", "fec_candidate_id")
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


def with_sponsors(
    table: pa.Table,
    column: str,
    *,
    known_ids: str | None,
    model: lgb.Booster,
    previous: pa.Table | None,
    overrides: pa.Table | None,
    fec: Path | None,
) -> tuple[pa.Table, lgb.Booster]:
    """Also returns the model, which has learned from the column `known_ids` if there is one."""
    names = table[column].to_pylist()
    counts = Counter(Spelling(name) for name in names if name)
    if known_ids:
        rows = zip(names, table[known_ids].to_pylist(), strict=True)
        truth = {name: known for name, known in rows if name and known}
        spellings = Spellings(counts, [])
        model = _adjusted(model, spellings.compared, spellings.true_ids(truth))
    if previous is not None:
        previous = pa.table({"advertiser": previous[column], "sponsor_id": previous["sponsor_id"]})
    sponsors = link_spellings(
        counts, previous=previous, overrides=overrides, references=References(fec), model=model
    )
    found = sponsors.take(pc.index_in(table[column], sponsors["advertiser"].combine_chunks()))
    return _with_columns(table, {name: found[name] for name in _SPONSOR_COLUMNS}), model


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
