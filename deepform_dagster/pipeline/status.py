"""How far each listed file has come."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import download, extraction, reading
from deepform_dagster.pipeline.listing import listed_files


class Account(NamedTuple):
    """Of the inputs to one stage. Those neither done nor failed are unaccounted for."""

    inputs: int
    done: int
    failed: int
    to_retry: int  # of the failed
    causes: dict[str, int]

    @property
    def unaccounted(self) -> int:
        return self.inputs - self.done - self.failed


def listed_with_hashes(lake: Lake, days: Sequence[date] | None = None) -> pa.Table:
    """`LISTED_FILES` with `sha256` and `download_error`, which are null until it is tried."""
    listed = listed_files(lake).read(None if days is None else {"day": days})
    downloads = download.STAGE.outcomes(lake, download.download_ids(listed))
    listed = listed.append_column("sha256", downloads["output"])
    return listed.append_column("download_error", downloads["error"])


def distinct(values: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.chunked_array([pc.unique(values.drop_null())])


def account(outcomes: pa.Table) -> Account:
    causes = pc.value_counts(outcomes["error"].drop_null()).to_pylist()
    tried, failed, to_retry = (
        pc.count(outcomes[c]).as_py() for c in ("input", "error", "retry_at")
    )
    done = tried - failed
    return Account(
        outcomes.num_rows,
        done,
        failed,
        to_retry,
        {each["values"]: each["counts"] for each in sorted(causes, key=lambda c: -c["counts"])},
    )


def unfinished_days(lake: Lake, model_version: str) -> list[date]:
    """The days with a file that is due at any stage."""
    listed = listed_with_hashes(lake)
    sha256s = distinct(listed["sha256"])
    due = [
        *download.due(lake, listed),
        *reading.due(lake, sha256s),
        *extraction.due(lake, sha256s, model_version),
    ]
    return _days_of(listed, due)


def days_to_extract(lake: Lake, model_version: str) -> list[date]:
    listed = listed_with_hashes(lake)
    return _days_of(listed, list(extraction.due(lake, distinct(listed["sha256"]), model_version)))


def _days_of(listed: pa.Table, inputs: list[str]) -> list[date]:
    wanted = pa.array(inputs, pa.string())
    is_wanted = pc.or_(
        pc.is_in(download.download_ids(listed), wanted), pc.is_in(listed["sha256"], wanted)
    )
    return sorted(pc.unique(listed["day"].filter(is_wanted)).to_pylist())
