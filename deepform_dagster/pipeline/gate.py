"""The checks that a year's release must pass before it replaces the last one."""

from itertools import compress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.arrow import query
from deepform_dagster.ledger.build import Ledger
from deepform_dagster.pipeline.release_folder import ReleaseFolder
from deepform_dagster.schema.ledger import RELEASED_DOCUMENTS, RELEASED_TABLES


class Check(NamedTuple):
    table: str  # blank for the release as a whole
    name: str
    fault: str
    query: str = ""  # over the written tables: true if there is a fault


def _unequal(table: str, column: str) -> str:
    sums = (f"(select coalesce(sum({column}), 0) from {each})" for each in (table, "buys"))
    return " != ".join(sums)


ACCOUNTED_FOR = Check("", "accounted_for", "files that had been read would be missing from it")
CHECKS = (
    ACCOUNTED_FOR,
    Check(
        "",
        "totals_agree",
        "the dollars in its weeks do not add up to its buys",
        " or ".join(
            _unequal(table, column)
            for table in ("spending", "buy_weeks")
            for column in ("amount", "ordered_amount", "invoiced_amount")
        ),
    ),
    Check(
        "buys",
        "ids_unique",
        "a buy has no id of its own",
        "(select count(*) != count(distinct buy_id) from buys)",
    ),
    *(
        Check(
            table,
            "totals_agree",
            f"`amount` in {table} does not add up to its buys",
            _unequal(table, "amount"),
        )
        for table in ("spending", "sponsors", "stations")
    ),
    *(
        Check(
            table,
            "buys_exist",
            f"a row of {table} belongs to no buy",
            f"exists (from {table} anti join buys using (buy_id))",
        )
        for table in ("spots", "changes")
    ),
)


class RefusedError(DeepformError):
    """Some years failed a check. The others were published."""

    def __init__(self, failed: dict[str, list[Check]]) -> None:
        self.failed = failed
        years = (f"{year}: {', and '.join(c.fault for c in failed[year])}" for year in failed)
        super().__init__(f"not published, so any earlier release stays: {'; '.join(years)}")


def failed_checks(folder: Path) -> list[Check]:
    """Checks the files themselves, so that a fault in writing them is caught too."""
    tables = {t.name: ds.dataset([str(folder / f"{t.name}.parquet")]) for t in RELEASED_TABLES}
    checks = [check for check in CHECKS if check.query]
    [[faults]] = query(f"select [{', '.join(check.query for check in checks)}]", **tables).columns
    return list(compress(checks, faults.as_py()))


def loses_files(listing: pa.Table, ledger: Ledger, published: ReleaseFolder) -> bool:
    """Tells whether an extracted file has no documents, or a published one waits to be read again.

    Other files may wait, so that a long backfill can publish as it goes.
    """
    is_done = pc.or_(listing["batch"].is_valid(), listing["error"].is_valid())
    done = listing["file_id"].filter(is_done)
    if not pc.all(pc.is_in(done, pc.unique(ledger.documents["file_id"])), min_count=0).as_py():
        return True
    waiting = pc.unique(listing["sha256"].filter(pc.invert(is_done)).drop_null())
    before = published.read(RELEASED_DOCUMENTS, ["sha256", "status"]) if len(waiting) else None
    if before is None:
        return False
    was_read = before["sha256"].filter(pc.equal(before["status"], "ok"))
    return bool(pc.any(pc.is_in(was_read, waiting)).as_py())
