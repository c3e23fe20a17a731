"""Holds the page's lists in memory: the last count, with later corrections laid over it."""

import subprocess
import sys
import threading
import time
from typing import Any

import duckdb
import pyarrow as pa

from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import corrections, release
from deepform_dagster.pipeline.corrections.overlay import load_files
from deepform_dagster.review import counting
from deepform_dagster.review.lessons import AT_STAKE, rank_lessons
from deepform_dagster.review.search import searchable
from deepform_dagster.schema.fields import DECLARED_FIELDS
from deepform_dagster.schema.ledger import RELEASED_DOCUMENTS
from deepform_dagster.schema.table import Row

PATIENCE = 10  # a count that nobody is waiting for takes at most a tenth of the time

_OWN = pa.schema(map(RELEASED_DOCUMENTS.arrow.field, counting.OWN_COLUMNS))
_SEARCHED = [
    *("sponsor", "call_sign", "file_id"),
    *(field.name for field in DECLARED_FIELDS if field.type not in ("date", "revision")),
    "round(gross_amount)",  # as the lists show it
]
_DERIVED = f"""
    {AT_STAKE}, {searchable("sponsor", "advertiser")} AS names, {searchable(*_SEARCHED)} AS words
"""
_SET_UP = f"""
    CREATE OR REPLACE TABLE documents AS SELECT *, {_DERIVED} FROM documents;
    CREATE TABLE spellings AS SELECT sponsor_id, sponsor, advertiser, count(*) AS documents
    FROM documents WHERE sponsor_id IS NOT NULL GROUP BY ALL;
    CREATE TABLE profiles AS
    SELECT sponsor_id, spellings.sponsor, sponsor_type, party, race,
        sum(documents)::INT AS documents,
        list_distinct([spellings.sponsor, any_value(candidate)] || list(advertiser)) AS names
    FROM spellings LEFT JOIN (
        SELECT DISTINCT ON (sponsor_id) * FROM sponsors ORDER BY election_year DESC
    ) USING (sponsor_id) GROUP BY sponsor_id, spellings.sponsor, sponsor_type, party, race
"""
# A document that is new since the count takes its file's id, and has no verdict yet.
_CORRECTED = f"""
    CREATE OR REPLACE TEMP TABLE fresh AS
    WITH old AS MATERIALIZED (
        SELECT sha256, first_page, {", ".join(counting.LEDGER_COLUMNS)}
        FROM documents WHERE sha256 IN (SELECT sha256 FROM corrected)
    )
    SELECT *, {_DERIVED} FROM corrected
    JOIN (SELECT DISTINCT sha256, file_id, call_sign FROM old) USING (sha256)
    LEFT JOIN (SELECT * EXCLUDE (call_sign) FROM old) USING (sha256, file_id, first_page);
    DELETE FROM documents WHERE sha256 IN (SELECT sha256 FROM corrected);
    INSERT INTO documents BY NAME FROM fresh
"""


class Index:
    """Thread-safe. Its tables are `documents`, `lessons`, `spellings` and sponsors' `profiles`."""

    def __init__(self, lake: Lake) -> None:
        self._lake = lake
        self._lock = threading.RLock()
        self._record = ("", corrections.table(lake).read({"action": []}))
        self._counter: threading.Thread | None = None
        self._failed_inputs = ""
        self._patient_until = 0.0
        self.is_stale = False  # as of the last `refresh`
        self.failure: str | None = None  # why the last count failed
        if not self._load():
            counting.count(lake)
            self._load()

    def record(self) -> pa.Table:
        """The corrections as they stand, those saved by other processes included."""
        table = corrections.table(self._lake)
        with self._lock:
            if (version := table.version()) != self._record[0]:
                self._record = (version, table.read())
            return self._record[1]

    def uncounted(self) -> pa.Table:
        """The corrections that were made after the last count."""
        return self.record()[self.count.corrections :]

    def rows(self, sql: str, *parameters: Any) -> list[Row]:
        with self._lock:
            self._catch_up()
            found: pa.Table = self._database.sql(sql, params=parameters).to_arrow_table()
        return list(found.to_pylist())

    @property
    def is_counting(self) -> bool:
        return self._counter is not None and self._counter.is_alive()

    def refresh(self, is_urgent: bool) -> None:
        """Starts a new count in the background if the lake has changed since the last."""
        with self._lock:
            if self.is_counting:
                return
            inputs = release.inputs_version(self._lake)
            if inputs != self._failed_inputs:
                self.failure = None
            self.is_stale = inputs not in (self.count.inputs, self._failed_inputs)
            if self.is_stale and (is_urgent or time.monotonic() > self._patient_until):
                self._counter = threading.Thread(target=self._recount, args=[inputs], daemon=True)
                self._counter.start()

    def _recount(self, inputs: str) -> None:
        command = [sys.executable, "-P", "-m", counting.__name__]
        started = time.monotonic()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self._patient_until = started + PATIENCE * (time.monotonic() - started)
        if done.returncode:
            self._failed_inputs = inputs
            self.failure = (done.stderr.strip() or "it was stopped").splitlines()[-1]
        else:
            self._load()

    def _load(self) -> bool:
        database = duckdb.connect()
        count = counting.load_count(database)
        if count is None:
            return False
        database.execute(_SET_UP)
        with self._lock:
            self._database, self.count, self._applied = database, count, count.corrections
            rank_lessons(database, self.record())
            self._catch_up()
        return True

    def _catch_up(self) -> None:
        record = self.record()
        if sha256s := record["sha256"][self._applied :].drop_null().unique().to_pylist():
            files = load_files(self._lake, record, sha256s).values()
            rows = [row for file in files for row in file.documents]
            self._database.register("corrected", pa.Table.from_pylist(rows, _OWN))
            self._database.execute(_CORRECTED)
            rank_lessons(self._database, record)
        self._applied = len(record)
