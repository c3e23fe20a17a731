"""From a source's listing to extracted documents, a day at a time."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import TypedDict

import dagster as dg
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from deepform_dagster.extraction.filing import EXTRACTOR_VERSION
from deepform_dagster.lake.lake import Lake
from deepform_dagster.models.model import stored_version
from deepform_dagster.orchestration import reports
from deepform_dagster.orchestration.failures import RETRIES, plain_failures
from deepform_dagster.orchestration.partitions import DAYS, days_of
from deepform_dagster.orchestration.resources import Models, Storage
from deepform_dagster.pipeline import download, extraction, listing, reading, searchable
from deepform_dagster.pipeline.plan import DAYS_PER_RUN
from deepform_dagster.pipeline.stage import Progress, Stage, StageCounts
from deepform_dagster.pipeline.status import Account, account, distinct, listed_with_hashes
from deepform_dagster.reading.token_table import TOKENS
from deepform_dagster.schema.documents import DOCUMENTS
from deepform_dagster.schema.fields import FIVE_FIELDS
from deepform_dagster.schema.lake import LISTED_FILES


class _Daily(TypedDict):
    partitions_def: dg.DailyPartitionsDefinition
    backfill_policy: dg.BackfillPolicy
    retry_policy: dg.RetryPolicy
    group_name: str


_BY_DAY: _Daily = {
    "partitions_def": DAYS,
    "backfill_policy": dg.BackfillPolicy.multi_run(DAYS_PER_RUN),
    "retry_policy": RETRIES,
    "group_name": "ingest",
}
_ACCOUNTED = ("accounted_for", "nothing_to_retry")
_CAUSES_SHOWN = 10


class ListingConfig(dg.Config):
    source: str = Field(
        default="",
        description="`fcc`, an `s3://` prefix or a folder. "
        "Blank for DEEPFORM_SOURCE, else the bundled samples.",
    )


@dg.asset(
    pool="sources",
    metadata=reports.columns(LISTED_FILES),
    check_specs=reports.checks("fcc_filings", "schema"),
    **_BY_DAY,
)
@plain_failures()
def fcc_filings(
    context: dg.AssetExecutionContext,
    config: ListingConfig,
    storage: Storage,
    progress: dg.ResourceParam[Progress],
) -> reports.Result:
    """One row per file uploaded that day, or first seen that day in a folder or S3 prefix."""
    days = days_of(context)
    source = storage.source(config.source)
    lake = storage.lake()
    new = listing.list_days(lake, source, days, progress)
    listed = listing.listed_files(lake).read({"day": days})
    new_on = Counter(new["day"].to_pylist())
    for day, rows in _by_day(days, listed).items():
        facts = {"files": len(pc.unique(rows["key"])), **Counter(rows["availability"].to_pylist())}
        shown = reports.preview(rows, ["file_name", "call_sign", "buyer", "source"])
        context.add_asset_metadata(
            facts | {"new": new_on[day], "preview": shown}, partition_key=day.isoformat()
        )
    required = ["key", "version", "source", "file_name", "availability"]
    return dg.MaterializeResult(
        metadata={"source": source.name},
        data_version=reports.data_version(listing.listed_files(lake)),
        check_results=[reports.schema_check([listed], LISTED_FILES.arrow, required)],
    )


@dg.asset(
    deps=[fcc_filings],
    pool="sources",
    check_specs=reports.checks("filing_pdfs", *_ACCOUNTED),
    **_BY_DAY,
)
@plain_failures()
def filing_pdfs(
    context: dg.AssetExecutionContext, storage: Storage, progress: dg.ResourceParam[Progress]
) -> reports.Result:
    """Our copy of each PDF listed under that day, also by a station's walk, stored by SHA-256."""
    days, lake = days_of(context), storage.lake()
    listed = listing.listed_files(lake).read({"day": days})
    tally = download.download_files(lake, listed, storage.source, progress)
    listed = listing.listed_files(lake).read({"day": days})  # now with the members of ZIPs
    inputs = pa.table({"day": listed["day"], "input": download.download_ids(listed)})
    fetched = _report(context, "filing_pdfs", lake, download.STAGE, inputs, tally)
    return dg.MaterializeResult(
        data_version=reports.data_version(download.STAGE.table(lake)),
        check_results=reports.account_checks(fetched),
    )


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            "ocr_pages",
            deps=[filing_pdfs],
            description="One row per page: whether it needed OCR, the angle that turns it "
            "upright, and any error. A sound text layer is used as it is.",
            code_version=reading.version(),
            skippable=True,
        ),
        dg.AssetSpec(
            "token_parquet",
            deps=["ocr_pages"],
            description="One row per word: `page, x0, y0, x1, y1, token`, in points from the "
            "upright page's top left. Written in the same pass as `ocr_pages`.",
            code_version=reading.version(),
            skippable=True,
        ),
    ],
    check_specs=reports.checks("ocr_pages", *_ACCOUNTED)
    + reports.checks("token_parquet", "schema"),
    can_subset=True,
    pool="reading",
    **_BY_DAY,
)
def read_pages(
    context: dg.AssetExecutionContext, storage: Storage, progress: dg.ResourceParam[Progress]
) -> Iterator[reports.Result | dg.AssetCheckResult]:
    with plain_failures():
        lake, files = _files_of(context, storage)
        tally = reading.read_files(lake, distinct(files["input"]), progress)
        read = _report(context, "ocr_pages", lake, reading.STAGE, files, tally)
        for day, rows in _by_day(days_of(context), files).items():
            pages = reading.count_pages(lake, rows["input"])
            for asset in ("ocr_pages", "token_parquet"):
                context.add_asset_metadata(dict(pages), asset, day.isoformat())
        tokens = (reading.STAGE.rows(lake, "tokens", batch) for batch in tally.batches)
        is_sound = reports.schema_check(tokens, TOKENS, TOKENS.names, "token_parquet")
        version = reports.data_version(reading.STAGE.table(lake))
    results: list[reports.Result | dg.AssetCheckResult] = [
        dg.MaterializeResult(asset_key=name, data_version=version)
        for name in ("ocr_pages", "token_parquet")
    ]
    checks = [*reports.account_checks(read, "ocr_pages"), is_sound]
    yield from reports.selected(context, [*results, *checks])


@dg.asset(
    deps=["token_parquet", "trained_model"],
    code_version=EXTRACTOR_VERSION,
    pool="reading",
    metadata=reports.columns(DOCUMENTS),
    check_specs=reports.checks("extracted_documents", "schema", *_ACCOUNTED),
    **_BY_DAY,
)
@plain_failures()
def extracted_documents(
    context: dg.AssetExecutionContext,
    storage: Storage,
    models: Models,
    progress: dg.ResourceParam[Progress],
) -> reports.Result:
    """One row per document in a file, with its line items, as the champion model reads it."""
    lake, files = _files_of(context, storage)
    champion = models.champion_folder()
    tally = extraction.extract_stored(lake, distinct(files["input"]), champion, progress)
    was_read = reading.STAGE.outcomes(lake, files["input"])["output"].is_valid()
    extracted = _report(
        context, "extracted_documents", lake, extraction.STAGE, files.filter(was_read), tally
    )
    for day, own in _by_day(days_of(context), files).items():
        outcomes = extraction.STAGE.outcomes(lake, own["input"].drop_null()[: reports.PREVIEW_ROWS])
        rows = pa.concat_tables(extraction.stored_rows(lake, "documents", outcomes))
        shown = reports.preview(rows, ["kind", *FIVE_FIELDS, "needs_review"])
        context.add_asset_metadata({"preview": shown}, partition_key=day.isoformat())
    new = (extraction.STAGE.rows(lake, "documents", batch) for batch in tally.batches)
    required = ["sha256", "first_page", "last_page", "kind", "is_main", "model_version"]
    return dg.MaterializeResult(
        metadata={"model": stored_version(champion)},
        data_version=reports.data_version(extraction.STAGE.table(lake)),
        check_results=[
            reports.schema_check(new, DOCUMENTS.arrow, required),
            *reports.account_checks(extracted),
        ],
    )


@dg.asset(
    deps=["token_parquet"],
    pool="reading",
    check_specs=reports.checks("searchable_pdfs", *_ACCOUNTED),
    **_BY_DAY,
)
@plain_failures()
def searchable_pdfs(
    context: dg.AssetExecutionContext, storage: Storage, progress: dg.ResourceParam[Progress]
) -> reports.Result:
    """An upright copy of each scan, with its words as a text layer. No release waits for it."""
    lake, files = _files_of(context, storage)
    scans = searchable.scans(lake, distinct(files["input"]))
    tally = searchable.make_copies(lake, scans, progress)
    files = files.filter(pc.is_in(files["input"], scans.combine_chunks()))
    copies = _report(context, "searchable_pdfs", lake, searchable.STAGE, files, tally)
    return dg.MaterializeResult(
        metadata={"path": lake.store.location(searchable.FOLDER)},
        check_results=reports.account_checks(copies),
    )


def _files_of(context: dg.AssetExecutionContext, storage: Storage) -> tuple[Lake, pa.Table]:
    """Gives the lake, and the `day` and hash (`input`) of each of the run's files."""
    days, lake = days_of(context), storage.lake()
    files = listed_with_hashes(lake, days).select(["day", "sha256"])
    return lake, files.rename_columns(["day", "input"])


def _report(
    context: dg.AssetExecutionContext,
    asset: str,
    lake: Lake,
    stage: Stage,
    inputs: pa.Table,
    tally: StageCounts,
) -> Account:
    """Records each day's own counts, and returns those of the whole run."""
    inputs = inputs.drop_null().group_by(["day", "input"]).aggregate([])
    outcomes = stage.outcomes(lake, inputs["input"]).append_column("day", inputs["day"])
    uncounted = set(tally.inputs)  # a file that two days list was done once
    for day, rows in _by_day(days_of(context), outcomes).items():
        own, done = account(rows), uncounted.intersection(rows["input"].to_pylist())
        uncounted -= done
        facts = {
            "files": own.inputs,
            "done_in_this_run": len(done),
            "failed": own.failed,
            "to_retry": own.to_retry,
            "causes": dg.MetadataValue.json(dict(list(own.causes.items())[:_CAUSES_SHOWN])),
        }
        context.add_asset_metadata(facts, asset, day.isoformat())
    return account(outcomes)


def _by_day(days: list[date], rows: pa.Table) -> dict[date, pa.Table]:
    return {day: rows.filter(pc.equal(rows["day"], day)) for day in days}
