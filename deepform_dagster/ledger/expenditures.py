"""Independent expenditures: what outside groups told the FEC that they spent, and on whom."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from deepform_dagster.ledger import bulk_files
from deepform_dagster.ledger.arrow import conformed, query
from deepform_dagster.ledger.fec import EXPENDITURES_TABLE, FecCandidate, party_code
from deepform_dagster.schema.sponsors import EXPENDITURES

OFFICES = {"P": "president", "S": "us_senate", "H": "us_house"}
_WIDTH = 22
_PLACES = {
    **{0: "committee", 3: "election", 5: "type", 13: "day", 14: "amount"},
    **{16: "candidate", 18: "filing", 19: "memo", 17: "transaction"},
}
_FOR, _AGAINST = "24E", "24A"


def read_expenditures(folder: Path, candidates: Mapping[str, Sequence[FecCandidate]]) -> pa.Table:
    """EXPENDITURES from every pas2 file under the folder, zipped or not."""
    paths = bulk_files.files_named(folder, "itpas2*.txt", "pas2*.txt", "pas2*.zip")
    batches = [batch for path in paths for batch in _independent(path)]
    if not batches:
        return EXPENDITURES.from_rows([])
    runs = [
        run._asdict() | {"party": party_code(run.party), "office": OFFICES.get(run.office)}
        for each in candidates.values()
        for run in each
    ]
    spent = query(
        f"""
        WITH dated AS (
            -- A file that is there both zipped and unzipped counts once.
            SELECT DISTINCT * REPLACE (
                right(trim(committee), 9) AS committee,  -- the first row may have a byte-order mark
                try_strptime(lpad(day, 8, '0'), '%m%d%Y')::DATE AS day,
                try_cast(amount AS DECIMAL(18, 2)) AS amount
            )
            FROM spent WHERE memo != 'X'
        ), with_years AS (
            SELECT *, coalesce(year(day - 31), try_cast(election[2:] AS INT)) AS year
            FROM dated WHERE amount IS NOT NULL
        ), with_runs AS (
            SELECT with_years.*, runs.party, runs.office, runs.state, runs.district
            FROM with_years LEFT JOIN runs ON runs.id = candidate
            QUALIFY rank() OVER (
                PARTITION BY candidate, with_years.year
                ORDER BY abs(try_cast(runs.year AS INT) - with_years.year - 0.6)
            ) = 1
        )
        SELECT committee AS fec_committee_id, (year + year % 2)::TEXT AS election_year, day,
            -- Opposing a candidate in a primary is not backing the other party.
            CASE WHEN type = '{_FOR}' THEN party
                WHEN election LIKE 'G%' AND party = 'DEM' THEN 'REP'
                WHEN election LIKE 'G%' AND party = 'REP' THEN 'DEM'
            END AS party,
            office, nullif(state, 'US') AS state,
            if(office = 'us_house', lpad(district, 2, '0'), NULL) AS district, sum(amount) AS amount
        FROM with_runs GROUP BY ALL ORDER BY ALL
        """,
        spent=pa.Table.from_batches(batches),
        runs=pa.Table.from_pylist(
            runs, pa.schema(dict.fromkeys(FecCandidate._fields, pa.string()))
        ),
    )
    return conformed(spent, EXPENDITURES)


def _independent(path: Path) -> Iterator[pa.RecordBatch]:
    """Reads the file in blocks, since nine of its rows in ten are contributions."""
    names = list(_PLACES.values())
    with bulk_files.opened(path, EXPENDITURES_TABLE) as table:
        if not table.read(1):
            return
        table.seek(0)
        for batch in csv.open_csv(
            table,
            csv.ReadOptions(
                column_names=[_PLACES.get(place, str(place)) for place in range(_WIDTH)],
                encoding="latin-1",
                use_threads=False,
            ),
            csv.ParseOptions(delimiter="|", quote_char=False, invalid_row_handler=_unless_blank),
            csv.ConvertOptions(
                include_columns=names, column_types=dict.fromkeys(names, pa.string())
            ),
        ):
            _check(batch["type"], r"\d\d[A-Z]?|TRANSACTION_TP", "a transaction type")
            spent = batch.filter(pc.is_in(batch["type"], pa.array([_FOR, _AGAINST])))
            _check(spent["amount"], r"-?\d*(\.\d\d?)?", "an amount")
            yield spent


def _check(cells: pa.Array, pattern: str, meaning: str) -> None:
    """Refuses a file that was saved again in another form, whose rows would be left out."""
    others = cells.filter(pc.invert(pc.match_substring_regex(cells, f"^({pattern}|)$")))
    if len(others):
        raise ValueError(f"{others[0].as_py()!r} is not {meaning} as the FEC writes it")


def _unless_blank(row: csv.InvalidRow) -> str:
    return "error" if row.text.strip() else "skip"
