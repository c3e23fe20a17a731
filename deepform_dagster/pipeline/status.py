"""How far each listed file has come."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import download, extraction, reading
from deepform_dagster.pipeline.listing import EVENT, listed_files
from deepform_dagster.pipeline.stage import is_due


class Account(NamedTuple):
    """Counts of the inputs to one stage. Those neither done nor failed are unaccounted for."""

    inputs: int
    done: int
    failed: int
    to_retry: int  # of the failed
    causes: dict[str, int]

    @property
    def unaccounted(self) -> int:
        return self.inputs - self.done - self.failed


def listed_with_hashes(lake: Lake, days: Sequence[date] | None = None) -> pa.Table:
    """Gives `LISTED_FILES` with `sha256` and `download_error`, which are null until a fetch."""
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


def days_due(lake: Lake, model_version: str, now: datetime) -> list[set[date]]:
    """Finds the days with a file to fetch, those with one to read and those with one to extract.

    This keeps no state of its own, so no day can be forgotten.
    """
    listed = listed_files(lake).read(columns=["day", *EVENT])
    ids = download.download_ids(listed)
    downloads = download.STAGE.outcomes(lake, ids)
    sha256s = downloads["output"]
    readings = reading.STAGE.outcomes(lake, sha256s)
    extractions = extraction.STAGE.outcomes(lake, sha256s)
    stages = (
        is_due(ids, downloads, download.download_versions(listed, downloads), now),
        is_due(sha256s, readings, reading.version(), now),
        is_due(sha256s, extractions, extraction.extraction_versions(readings, model_version), now),
    )
    return [set(pc.unique(listed["day"].filter(mask)).to_pylist()) for mask in stages]
