"""A past election, listed by walking each station's folders."""

import re
from typing import cast

import dagster as dg
import pyarrow.compute as pc
from pydantic import Field

from deepform_dagster.errors import DeepformError
from deepform_dagster.orchestration import reports
from deepform_dagster.orchestration.failures import RETRIES, plain_failures
from deepform_dagster.orchestration.partitions import STATIONS, add_keys, partition_keys
from deepform_dagster.orchestration.resources import Storage
from deepform_dagster.pipeline import listing
from deepform_dagster.schema.lake import LISTED_FILES
from deepform_dagster.sources.fcc.source import FccSource


class WalkConfig(dg.Config):
    year: int = Field(default=2020, description="The election whose folders are walked.")


@dg.asset(group_name="past_elections", pool="sources", retry_policy=RETRIES)
@plain_failures()
def fcc_stations(context: dg.AssetExecutionContext, storage: Storage) -> reports.Result:
    """The stations and cable systems that pass the FCC filters, as partitions of the walk."""
    source, counts = cast(FccSource, storage.source(FccSource.name)), {}
    for service in source.filters.services:  # TV's are kept even if a later list fails
        stations = source.stations(service)
        add_keys(context.instance, STATIONS, stations)
        counts[service] = len(stations)
    return dg.MaterializeResult(metadata={"stations": sum(counts.values()), **counts})


@dg.asset(
    deps=[fcc_stations],
    partitions_def=STATIONS,
    group_name="past_elections",
    pool="sources",
    retry_policy=RETRIES,
    check_specs=reports.checks("station_filings", "schema"),
)
@plain_failures()
def station_filings(
    context: dg.AssetExecutionContext, config: WalkConfig, storage: Storage
) -> reports.Result:
    """One row per file in a station's folders of an election, added to the listing of its day."""
    [station] = partition_keys(context, STATIONS, "WWLP", _check_station)
    source = cast(FccSource, storage.source(FccSource.name))
    new = listing.walk_station(storage.lake(), source, station, listing.check_year(config.year))
    days = pc.min_max(new["day"]).as_py()
    return dg.MaterializeResult(
        metadata={
            "year": config.year,
            "new": new.num_rows,
            "days": f"{days['min']} to {days['max']}" if new.num_rows else "none",
            "preview": reports.preview(new, ["day", "file_name", "folder_path"]),
        },
        check_results=[reports.schema_check([new], LISTED_FILES.arrow, ["key", "facility_id"])],
    )


def _check_station(key: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9-]{1,20}", key):
        raise DeepformError(f"{key!r} is not a facility id or a call sign")
