"""The line items of a whole lake. There are too many to hold, so they come a part at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.lake.lake import Lake
from deepform_dagster.ledger.files import rows_for
from deepform_dagster.pipeline import extraction
from deepform_dagster.pipeline.stage import gathered
from deepform_dagster.schema.documents import LINE_ITEMS
from deepform_dagster.schema.table import Row

# Rows are read from the lake in runs. Each is matched against all files, so they grow with those.
LEAST_RUN_BYTES = 4 * 2**20
RUN_BYTES_PER_FILE = 128
PART_FILES = 2_000  # are sorted at a time

_POSITIONED = LINE_ITEMS.arrow.append(pa.field("position", pa.int64()))


class LineItems:
    """Iterates over at least one table. A file's rows are all in the same one."""

    def __init__(self, lake: Lake, files: pa.Table, reread: Mapping[str, list[Row]]) -> None:
        """`reread` has, by hash, the rows that replace those stored of corrected files."""
        self._lake = lake
        self._files = files.select(["file_id", "sha256", "batch"])
        self._reread = reread

    def __iter__(self) -> Iterator[pa.Table]:
        return (run.drop(["position"]) for run in self._runs(self._files))

    def by_year(self, files: pa.Table, path: Path) -> "YearlyLineItems":
        """Sorts those of `files`, which has `election_year`, into a scratch file at `path`."""
        order = ["election_year", "file_id"]
        files = files.select(order).sort_by([(name, "ascending") for name in order])
        runs = self._runs(rows_for(files["file_id"], self._files))
        return YearlyLineItems(runs, files["election_year"], path)

    def _runs(self, files: pa.Table) -> Iterator[pa.Table]:
        """Each is in the order of `files`, and has their row numbers as `position`."""
        files = files.append_column("position", pa.array(np.arange(len(files))))
        is_reread = pc.is_in(files["sha256"], pa.array(list(self._reread), pa.string()))
        rows = [row | {"sha256": key} for key, rows in self._reread.items() for row in rows]
        stored = chain(
            [pa.Table.from_pylist(rows, extraction.STORED_LINE_ITEMS)],
            extraction.rows_of_files(self._lake, "line_items", files.filter(pc.invert(is_reread))),
        )
        extracted = files.filter(files["batch"].is_valid())
        for run in gathered(stored, max(LEAST_RUN_BYTES, RUN_BYTES_PER_FILE * len(files))):
            run = extraction.for_each_file(run, extracted, ["file_id", "position"])
            yield run.select(_POSITIONED.names)


class YearlyLineItems:
    """A distribution sort. Each run is cut where the parts begin, and a part joins its pieces."""

    def __init__(self, runs: Iterable[pa.Table], years: pa.ChunkedArray, path: Path) -> None:
        """`years` has the year of each position."""
        self._path = path
        self._starts: dict[str, range] = {}
        self._pieces: dict[int, list[int]] = defaultdict(list)
        first = 0
        for year in pc.value_counts(years).to_pylist():
            self._starts[year["values"]] = range(first, first + year["counts"], PART_FILES)
            first += year["counts"]
        starts = list(chain(*self._starts.values()))
        with pa.OSFile(str(path), "w") as opened, pa.ipc.new_file(opened, _POSITIONED) as file:
            for run in runs:
                cuts = np.searchsorted(run["position"].to_numpy(), [*starts, len(years)])
                for part in np.flatnonzero(np.diff(cuts)):
                    for piece in run[cuts[part] : cuts[part + 1]].to_batches():
                        self._pieces[starts[part]].append(file.stats.num_record_batches)
                        file.write_batch(piece)

    def of_year(self, year: str) -> Iterator[pa.Table]:
        """In the order of `file_id`."""
        with pa.OSFile(str(self._path)) as opened:
            file = pa.ipc.open_file(opened)
            for start in self._starts.get(year, ()):
                part = pa.Table.from_batches(map(file.get_batch, self._pieces[start]), _POSITIONED)
                yield part.sort_by("position").drop(["position"])
