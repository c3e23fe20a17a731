"""From all the documents to each election year's dataset."""

from collections.abc import Iterator

import dagster as dg
import pyarrow.compute as pc

from deepform_dagster.orchestration import jobs, reports
from deepform_dagster.orchestration.failures import RETRIES, plain_failures
from deepform_dagster.orchestration.partitions import (
    YEARS,
    add_keys,
    check_year_key,
    partition_keys,
)
from deepform_dagster.orchestration.resources import Storage
from deepform_dagster.pipeline import gate, release
from deepform_dagster.pipeline.builds import code_version
from deepform_dagster.pipeline.stage import Progress
from deepform_dagster.schema.ledger import BUYS, RELEASED_TABLES
from deepform_dagster.schema.sponsors import SPELLINGS

_DOCUMENTS = dg.AssetDep("extracted_documents", partition_mapping=dg.AllPartitionMapping())
_REFERENCES = ["facility_table", "fec_tables"]
_NAMED = {table.name: table for table in RELEASED_TABLES}
_CHECKED_TABLES = [_NAMED[name] for name in dict.fromkeys(c.table for c in gate.CHECKS) if name]


def _key(table: str) -> dg.AssetKey:
    """Names the asset of a released table, or with no table, of the release as a whole."""
    return dg.AssetKey(["release", table] if table else "ad_dataset")


@dg.asset(
    deps=[_DOCUMENTS, *_REFERENCES],
    code_version=code_version(),
    group_name="release",
    pool="release",
    retry_policy=RETRIES,
    metadata=reports.columns(SPELLINGS),
    check_specs=reports.checks("sponsors", "schema"),
)
@plain_failures()
def sponsors(context: dg.AssetExecutionContext, storage: Storage) -> reports.Result:
    """One row per spelling of a sponsor, with an id that stays the same from night to night."""
    if context.job_name == jobs.release.name:  # Dagster needs the year before `ad_dataset` starts
        partition_keys(context, YEARS, "2020", check_year_key)
    lake = storage.lake()
    rows = release.update_sponsors(lake)
    add_keys(context.instance, YEARS, release.known_years(lake))
    return dg.MaterializeResult(
        metadata={
            "spellings": rows.num_rows,
            "sponsors": len(pc.unique(rows["sponsor_id"])),
            "preview": reports.preview(rows, ["advertiser", "sponsor", "fec_committee_id"]),
        },
        data_version=reports.data_version(lake.table(SPELLINGS)),
        check_results=[reports.schema_check([rows], SPELLINGS.arrow, ["sponsor_id", "sponsor"])],
    )


@dg.multi_asset(
    name="ad_dataset",
    specs=[
        *(
            dg.AssetSpec(
                _key(table.name),
                deps=[_DOCUMENTS, *_REFERENCES, sponsors] if table is BUYS else [_key(BUYS.name)],
                description=table.description,
                metadata=reports.columns(table),
                code_version=code_version(),
                skippable=True,
            )
            for table in _CHECKED_TABLES
        ),
        dg.AssetSpec(
            "ad_dataset",
            deps=[_key(table.name) for table in _CHECKED_TABLES],
            description="An election year's folder: its tables, their dictionary and the report. "
            "All are published together, and only if they pass their checks.",
            code_version=code_version(),
            skippable=True,
        ),
    ],
    check_specs=[
        *reports.checks("ad_dataset", "nothing_waiting"),
        *(
            dg.AssetCheckSpec(
                c.name, asset=_key(c.table), description=f"Fails if {c.fault}.", blocking=True
            )
            for c in gate.CHECKS
        ),
    ],
    can_subset=True,
    partitions_def=YEARS,
    backfill_policy=dg.BackfillPolicy.single_run(),
    group_name="release",
    pool="release",
    retry_policy=RETRIES,
)
def publish_years(
    context: dg.AssetExecutionContext, storage: Storage, progress: dg.ResourceParam[Progress]
) -> Iterator[reports.Result | dg.AssetCheckResult]:
    with plain_failures():
        years, lake = partition_keys(context, YEARS, "2020", check_year_key), storage.lake()
        try:
            changed = release.update_releases(lake, years, progress)
        except gate.RefusedError as error:
            yield from reports.selected(context, _check_results(error.failed))
            raise
        published = release.summaries(lake, years)
    for year in years:
        facts = {"holds": published.get(year, {}), "changed": changed.get(year, {})}
        known = {
            name: dg.MetadataValue.json(fact) for name, fact in facts.items() if fact is not None
        }
        context.add_asset_metadata(known, "ad_dataset", year)
    waiting = sum(each["listed"] - each["read"] - each["failed"] for each in published.values())
    keys = [*(table.name for table in _CHECKED_TABLES), ""]
    version = dg.DataVersion(release.inputs_version(lake)[:12])
    results: list[reports.Result | dg.AssetCheckResult] = [
        *(dg.MaterializeResult(asset_key=_key(key), data_version=version) for key in keys),
        *_check_results({}),
        reports.warning("nothing_waiting", not waiting, "ad_dataset", waiting=waiting),
    ]
    yield from reports.selected(context, results)


def _check_results(failed: dict[str, list[gate.Check]]) -> Iterator[dg.AssetCheckResult]:
    for check in gate.CHECKS:
        years = " ".join(year for year in failed if check in failed[year])
        yield dg.AssetCheckResult(
            passed=not years,
            check_name=check.name,
            asset_key=_key(check.table),
            metadata={"refused_years": years},
        )
