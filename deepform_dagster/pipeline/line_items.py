"""The line items of a whole lake. There are too many to hold, so they come a part at a time."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import extraction
from deepform_dagster.pipeline.stage import gathered
from deepform_dagster.schema.documents import LINE_ITEMS
from deepform_dagster.schema.table import Row

RUN_BYTES = 48 * 2**20  # are read from the lake at a time
PART_FILES = 2_000  # have their sorted lines in memory at a time
_SORTING = {"memory_limit": "500MB", "threads": "2"}  # the rest spills to the disk

_SORT = """
create table places as
select file_id, sha256, election_year,
    row_number() over (order by election_year, file_id) as place, place // {part_files} as part
from years join files using (file_id);

create table sorted as
select places.file_id, stored.* exclude (file_id, sha256), election_year, part
from stored join places using (sha256) order by place, stored.rowid;

drop table stored
"""


class LineItems:
    """Iterates over at least one table. A file's rows are all in the same one."""

    def __init__(self, lake: Lake, files: pa.Table, reread: Mapping[str, list[Row]]) -> None:
        """`reread` has, by hash, the rows that replace those stored of corrected files."""
        self._lake = lake
        self._files = files.select(["file_id", "sha256", "batch"]).drop_null()
        self._reread = reread

    def __iter__(self) -> Iterator[pa.Table]:
        for run in self._stored(self._files):
            yield extraction.for_each_file(run, self._files, ["file_id"]).select(LINE_ITEMS.names)

    @contextmanager
    def by_year(
        self, years: pa.Table, folder: Path
    ) -> Iterator[Callable[[str], Iterator[pa.Table]]]:
        """Gives a function that goes through a year's lines in the order of `file_id`.

        `years` pairs each `file_id` with an `election_year`. The lines are sorted in `folder`.
        """
        files = self._files.filter(pc.is_in(self._files["file_id"], pc.unique(years["file_id"])))
        with duckdb.connect(config={**_SORTING, "temp_directory": str(folder)}) as database:
            database.register("years", years.select(["file_id", "election_year"]))
            database.register("files", files)
            database.from_arrow(extraction.STORED_LINE_ITEMS.empty_table()).create("stored")
            for run in self._stored(files):
                database.from_arrow(run).insert_into("stored")
            database.execute(_SORT.format(part_files=PART_FILES))

            def of_year(year: str) -> Iterator[pa.Table]:
                parts = "select distinct part from places where election_year = ? order by part"
                for (part,) in database.execute(parts, [year]).fetchall():
                    lines = "from sorted where part = ? and election_year = ?"
                    found = database.sql(lines, params=[part, year]).to_arrow_table()
                    yield found.select(LINE_ITEMS.names).cast(LINE_ITEMS.arrow)

            yield of_year

    def _stored(self, files: pa.Table) -> Iterator[pa.Table]:
        """Gives the lines of each distinct content once, by `sha256`."""
        is_reread = pc.is_in(files["sha256"], pa.array(list(self._reread), pa.string()))
        rows = [row | {"sha256": key} for key, rows in self._reread.items() for row in rows]
        stored = chain(
            [pa.Table.from_pylist(rows, extraction.STORED_LINE_ITEMS)],
            extraction.rows_of_files(self._lake, "line_items", files.filter(pc.invert(is_reread))),
        )
        return gathered(stored, RUN_BYTES)
