"""Turns a release's tables into the parts that the report loads, each when it is first needed.

Rows name buys and places by their position. Buys are numbered from the largest, so that lists
are nearly sorted already and the details that most readers open are in the first parts.
"""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from deepform_dagster.publishing.report.encoding import packed, script

BUYS_PER_PART = 2_000
DOCUMENT_COLUMNS = [
    *("buy_id", "file_id", "sha256", "source", "first_page", "last_page", "kind", "sponsor_id"),
    *("advertiser", "contract_num", "invoice_num", "revision_num", "gross_amount"),
    *("counts_as", "counted_amount", "count_reason", "needs_review", "corrected_fields"),
]
TABLES = ("buys", "buy_weeks", "sponsors", "stations", "changes", "documents")

_PLACE = """struct_pack(
    station := coalesce(call_sign, 'Cable system ' || facility_id), market := market_name,
    state, service, network
)"""
_SET_UP = rf"""
    CREATE MACRO squashed(text) AS regexp_replace(lower(text), '[^\pL\pN|]', '', 'g');
    CREATE TABLE places AS SELECT row_number() OVER (ORDER BY place) - 1 AS position, place FROM (
        SELECT {_PLACE} AS place FROM buys UNION SELECT {_PLACE} FROM buy_weeks
        UNION SELECT {_PLACE} FROM stations
    );
    CREATE TABLE ranks AS
    SELECT row_number() OVER (ORDER BY amount DESC, buy_id) - 1 AS buy, buy_id FROM buys;
    CREATE VIEW ranked AS FROM buys JOIN ranks USING (buy_id)
"""
_AT_PLACE = f"JOIN places ON place = {_PLACE}"
_CORE = {
    # A buy with no dollars, such as a cancelled one, gets a row too, so that it can be found.
    "shares": f"""
        SELECT buy, position AS station, week, coalesce(amount, 0) AS amount,
            coalesce(estimated_amount, 0) AS estimated,
            coalesce(needs_review_amount, 0) AS unreviewed,
            coalesce(ordered_amount, 0) AS ordered, coalesce(invoiced_amount, 0) AS invoiced
        FROM (
            FROM buy_weeks UNION ALL BY NAME
            SELECT buy_id, date_trunc('week', flight_from)::DATE AS week,
                call_sign, facility_id, market_name, state, service, network
            FROM buys ANTI JOIN buy_weeks USING (buy_id)
        ) JOIN ranks USING (buy_id) {_AT_PLACE} ORDER BY buy, week, position, amount
    """,
    "buys": """
        SELECT sponsor_id AS sponsor, sponsor_type AS type, party, race, election_year AS year
        FROM ranked ORDER BY buy
    """,
    "stations": "SELECT unnest(place) FROM places ORDER BY position",
    "sponsors": """
        SELECT DISTINCT ON (sponsor_id) sponsor_id AS id, sponsor AS name, sponsor_type AS type,
            party, party_basis, race, candidate, fec_committee_id AS committee, spellings
        FROM sponsors LEFT JOIN (
            SELECT sponsor_id,
                string_agg(DISTINCT advertiser, '| ' ORDER BY advertiser) AS spellings
            FROM documents GROUP BY ALL
        ) USING (sponsor_id)
        WHERE sponsor_id NOT NULL ORDER BY sponsor_id, election_year DESC
    """,
    "coverage": f"""
        SELECT position AS station, election_year AS year, coalesce(is_listed, false) AS is_listed,
            coalesce(COLUMNS('files_(.*)'), 0) AS '\\1'
        FROM stations {_AT_PLACE} ORDER BY ALL
    """,
}
_LABELS = """
    SELECT buy_id AS id, contract_num AS number, station AS printed, amount, flight_from, flight_to,
        coalesce(is_cancelled, false) AS is_cancelled,
        squashed(concat_ws('|', contract_num, rep_num, estimate_num)) AS numbers
    FROM ranked ORDER BY buy
"""
_CHANGES = f"""
    SELECT buy, position AS station, changed_on AS day, change,
        amount_before AS before, amount_after AS after
    FROM changes JOIN ranks USING (buy_id) {_AT_PLACE} ORDER BY day DESC, buy, step DESC
"""
_DETAILS = """
    SELECT amount_basis AS basis, ordered_amount AS ordered, invoiced_amount AS invoiced,
        agency, review_reason, note
    FROM ranked ORDER BY buy
"""
_DOCUMENTS = """
    SELECT buy, file_id, sha256, first_page, last_page, kind, revision_num AS revision,
        coalesce(invoice_num, documents.contract_num) AS number, gross_amount AS gross, counts_as,
        counted_amount AS counted, count_reason AS reason, needs_review,
        corrected_fields NOT NULL AS is_corrected, source
    FROM documents JOIN ranks USING (buy_id)
    ORDER BY buy, counts_as IS NULL, kind, file_id, first_page
"""
# A slot is a program on one station. Only those that both kinds of sponsor bought are kept.
_RATES = f"""
    WITH priced AS MATERIALIZED (
        SELECT buy, position AS station, squashed(program) AS title, program AS printed,
            date_trunc('week', date_from)::DATE AS week, sponsor_type, spots,
            coalesce(amount, spots * rate) AS amount, spots * rate_per_30s AS paid_per_30s
        FROM spots JOIN ranks USING (buy_id) {_AT_PLACE}
        WHERE sponsor_type IN ('candidate', 'outside_group') AND rate_per_30s > 0 AND spots > 0
            AND place.station NOT NULL
    ), slots AS (
        SELECT station, title, min(printed) AS program,
            row_number() OVER (ORDER BY station, title) - 1 AS slot
        FROM priced WHERE title != '' GROUP BY station, title
        HAVING min(sponsor_type) != max(sponsor_type)
    )
    SELECT buy, slot, week, station, program, sum(spots)::BIGINT AS spots, sum(amount) AS amount,
        sum(paid_per_30s) AS paid_per_30s
    FROM priced JOIN slots USING (station, title) GROUP BY ALL ORDER BY buy, slot, week
"""


def write_parts(folder: Path, tables: Mapping[str, pa.Table], spots: Path | None = None) -> str:
    """Writes the parts of `TABLES`, and with a Parquet file of spots, the rates.

    Returns their version. A page refuses parts of another version, whose positions differ.
    """
    with duckdb.connect() as database:
        for name in TABLES:
            database.register(name, tables[name])
        if spots:
            database.read_parquet(str(spots)).create_view("spots")
        database.execute(_SET_UP)
        parts = {name: packed(part) for name, part in _parts(database, has_spots=bool(spots))}
    digest = hashlib.sha256()
    for part in parts.values():
        digest.update(part.encode())
    version = digest.hexdigest()[:12]
    for name, part in parts.items():
        (folder / f"{name}.js").write_text(script(name, version, part), "ascii")
    return version


def _parts(
    database: duckdb.DuckDBPyConnection, has_spots: bool
) -> Iterator[tuple[str, dict[str, pa.Table]]]:
    def query(sql: str) -> pa.Table:
        return database.sql(sql).to_arrow_table()

    yield "core", {name: query(sql) for name, sql in _CORE.items()}
    yield "labels", {"buys": query(_LABELS)}
    yield "changes", {"changes": query(_CHANGES)}
    if has_spots:
        yield "rates", {"rates": query(_RATES)}
    buys, documents = query(_DETAILS), query(_DOCUMENTS)
    owners = documents["buy"].to_numpy()
    for number, start in enumerate(range(0, len(buys), BUYS_PER_PART)):
        first, end = np.searchsorted(owners, [start, start + BUYS_PER_PART]).tolist()
        own = {"buys": buys.slice(start, BUYS_PER_PART), "documents": documents[first:end]}
        yield f"buys-{number}", own
