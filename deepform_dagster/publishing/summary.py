"""The figures that describe a release as a whole."""

from typing import NamedTuple

import pyarrow.compute as pc

from deepform_dagster.ledger.build import Ledger

FCC_NOTICE = "This product uses the FCC Data API but is not endorsed or certified by the FCC."


class Coverage(NamedTuple):
    """Counts of files. Those listed were read, have failed or are yet to be read."""

    listed: int
    read: int
    failed: int
    awaiting_review: int
    withdrawn: int
    failed_elsewhere: int = 0
    """Failed files that other releases list, though their folder names no year."""

    @property
    def unread(self) -> int:
        return self.listed - self.read - self.failed


def coverage_of(ledger: Ledger) -> Coverage:
    def files(state: str) -> int:
        return int(pc.sum(ledger.files[state], min_count=0).as_py())

    return Coverage(
        listed=len(ledger.files),
        read=files("is_read"),
        failed=files("is_failed"),
        awaiting_review=files("is_awaiting_review"),
        withdrawn=files("is_withdrawn"),
        failed_elsewhere=ledger.undated_failures - files("is_undated_failure"),
    )


def model_versions(ledger: Ledger) -> list[str]:
    return sorted(pc.unique(ledger.documents["model_version"].drop_null()).to_pylist())
