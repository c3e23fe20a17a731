"""From all the documents to each election year's dataset."""

import dagster as dg
import pyarrow.compute as pc

from deepform_dagster.orchestration import jobs, reports
from deepform_dagster.orchestration.failures import RETRIES, plain_failures
from deepform_dagster.orchestration.partitions import YEARS, add_keys, check_year, keys_of
from deepform_dagster.orchestration.resources import Storage
from deepform_dagster.pipeline import release
from deepform_dagster.pipeline.stage import Progress
from deepform_dagster.schema.ledger import BUYS
from deepform_dagster.schema.sponsors import SPELLINGS


@dg.asset(
    deps=["extracted_documents"],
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
        keys_of(context, YEARS, "2020", check_year)
    lake = storage.lake()
    rows = release.update_sponsors(lake)
    add_keys(context.instance, YEARS, release.known_years(lake))
    return dg.MaterializeResult(
        metadata={
            "spellings": rows.num_rows,
            "sponsors": len(pc.unique(rows["sponsor_id"])),
            "preview": reports.preview(rows, ["advertiser", "sponsor", "fec_committee_id"]),
        },
        check_results=[reports.schema_check([rows], SPELLINGS.arrow, ["sponsor_id", "sponsor"])],
    )


@dg.asset(
    deps=[dg.AssetDep("extracted_documents", partition_mapping=dg.AllPartitionMapping()), sponsors],
    partitions_def=YEARS,
    backfill_policy=dg.BackfillPolicy.single_run(),
    group_name="release",
    pool="release",
    retry_policy=RETRIES,
    metadata=reports.columns(BUYS),
    check_specs=reports.checks("ad_dataset", "accounted_for", "totals_agree"),
)
@plain_failures()
def ad_dataset(
    context: dg.AssetExecutionContext, storage: Storage, progress: dg.ResourceParam[Progress]
) -> reports.Result:
    """An election year's `documents`, `line_items`, `buys` and `spending`, with their report."""
    years = keys_of(context, YEARS, "2020", check_year)
    published = release.update_releases(storage.lake(), years, progress)
    waiting = sum(each["listed"] - each["read"] - each["failed"] for each in published.values())
    unequal = [year for year, each in published.items() if not each["totals_agree"]]
    return dg.MaterializeResult(
        metadata={year: dg.MetadataValue.json(each) for year, each in published.items()},
        check_results=[
            dg.AssetCheckResult(
                passed=not waiting, check_name="accounted_for", metadata={"unaccounted": waiting}
            ),
            dg.AssetCheckResult(
                passed=not unequal, check_name="totals_agree", metadata={"years": " ".join(unequal)}
            ),
        ],
    )
