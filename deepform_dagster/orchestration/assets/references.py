"""The public tables that say where a station is and who a sponsor is."""

from pathlib import Path

import dagster as dg

from deepform_dagster.orchestration import reports
from deepform_dagster.orchestration.failures import RETRIES, plain_failures
from deepform_dagster.pipeline import release
from deepform_dagster.schema.places import FACILITIES


@dg.asset(
    metadata=reports.columns(FACILITIES),
    check_specs=reports.checks("facility_table", "has_rows"),
    group_name="release",
    pool="release",
    retry_policy=RETRIES,
)
@plain_failures()
def facility_table() -> reports.Result:
    """The FCC's licensed stations, read from the files that `deepform stations` fetched."""
    references = release.references()
    return _result(len(references.facilities.table), references.stations)


@dg.asset(
    check_specs=reports.checks("fec_tables", "has_rows"),
    group_name="release",
    pool="release",
    retry_policy=RETRIES,
)
@plain_failures()
def fec_tables() -> reports.Result:
    """The FEC's committees, candidates and expenditures, from the files of `deepform fec`."""
    references = release.references()
    return _result(len(references.committees), references.fec)


def _result(rows: int, folder: Path | None) -> reports.Result:
    files = [path for path in release.references().files() if folder and folder in path.parents]
    return dg.MaterializeResult(
        metadata={"dagster/row_count": rows, "files": ", ".join(path.name for path in files)},
        data_version=dg.DataVersion(release.files_version(files)[:12]),
        check_results=[reports.warning("has_rows", rows > 0)],
    )
