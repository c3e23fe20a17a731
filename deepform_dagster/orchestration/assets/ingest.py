"""From a source's listing to extracted documents, a day at a time."""

from collections import Counter
from collections.abc import Iterator
from typing import TypedDict

import dagster as dg
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from deepform_dagster.lake.lake import Lake
from deepform_dagster.orchestration import reports
from deepform_dagster.orchestration.failures import RETRIES, plain_failures
from deepform_dagster.orchestration.partitions import DAYS, DAYS_PER_RUN, days_of
from deepform_dagster.orchestration.resources import Models, Storage
from deepform_dagster.pipeline import download, extraction, listing, reading, searchable, settings
from deepform_dagster.pipeline.stage import Progress
from deepform_dagster.pipeline.status import account, distinct, listed_with_hashes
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


class ListingConfig(dg.Config):
    source: str = Field(
        default="",
        description="`fcc`, an `s3://` prefix or a folder. "
        "Blank for DEEPFORM_SOURCE, else the bundled samples.",
    )


@dg.asset(
    deps=[dg.AssetDep("station_filings", partition_mapping=dg.AllPartitionMapping())],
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
    source = storage.source(config.source or settings.default_source())
    lake = storage.lake()
    new = listing.list_days(lake, source, days, progress)
    listed = listing.listed_files(lake).read({"day": days})
    required = ["key", "version", "source", "file_name", "availability"]
    return dg.MaterializeResult(
        metadata={
            "source": source.name,
            "files": len(pc.unique(listed["key"])),
            "new": new.num_rows,
            **Counter(listed["availability"].to_pylist()),
            "preview": reports.preview(listed, ["file_name", "call_sign", "buyer", "source"]),
        },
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
    """Our copy of each listed PDF, stored by its SHA-256 and never overwritten."""
    days, lake = days_of(context), storage.lake()
    listed = listing.listed_files(lake).read({"day": days})
    tally = download.download_files(lake, listed, storage.source, progress)
    outcomes = download.STAGE.outcomes(lake, distinct(download.download_ids(listed)))
    return dg.MaterializeResult(
        metadata=reports.counts(account(outcomes), tally)
        | {"preview": reports.preview(outcomes, ["input", "output", "error"])},
        check_results=reports.account_checks(account(outcomes)),
    )


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            "ocr_pages",
            deps=[filing_pdfs],
            description="One row per page: whether it needed OCR, the angle that turns it "
            "upright, and any error. A sound text layer is used as it is.",
            skippable=True,
        ),
        dg.AssetSpec(
            "token_parquet",
            deps=["ocr_pages"],
            description="One row per word: `page, x0, y0, x1, y1, token`, in points from the "
            "upright page's top left. Written in the same pass as `ocr_pages`.",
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
        lake, sha256s = _files_of(context, storage)
        tally = reading.read_files(lake, sha256s, progress)
        read = account(reading.STAGE.outcomes(lake, sha256s))
        pages = reading.count_pages(lake, sha256s)
        tokens = (lake.read_batch("tokens", batch) for batch in tally.batches)
        results = [
            *reports.account_checks(read, "ocr_pages"),
            reports.schema_check(tokens, TOKENS, TOKENS.names, "token_parquet"),
        ]
        metadata = {
            "ocr_pages": reports.counts(read, tally) | pages,
            "token_parquet": {"files": read.done, "new_shards": len(tally.batches)},
        }
        for batch in tally.batches[:1]:
            metadata["token_parquet"]["preview"] = reports.preview(lake.read_batch("tokens", batch))
    for name, facts in metadata.items():
        if dg.AssetKey(name) in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=name, metadata=facts)
    selected = {(key.asset_key, key.name) for key in context.selected_asset_check_keys}
    yield from (each for each in results if (each.asset_key, each.check_name) in selected)


@dg.asset(
    deps=["token_parquet", "trained_model"],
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
    lake, sha256s = _files_of(context, storage)
    registry = models.registry()
    champion = registry.champion()
    tally = extraction.extract_files(lake, sha256s, registry.folder(champion), progress)
    was_read = reading.STAGE.outcomes(lake, sha256s)["output"].is_valid()
    extracted = account(extraction.STAGE.outcomes(lake, sha256s.filter(was_read)))
    metadata = reports.counts(extracted, tally) | {"model": champion.model_version}
    for batch in tally.batches[:1]:
        rows = lake.read_batch("documents", batch)
        metadata["preview"] = reports.preview(rows, ["kind", *FIVE_FIELDS, "needs_review"])
    new = (lake.read_batch("documents", batch) for batch in tally.batches)
    required = ["sha256", "first_page", "last_page", "kind", "is_main", "model_version"]
    return dg.MaterializeResult(
        metadata=metadata,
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
    lake, sha256s = _files_of(context, storage)
    scans = searchable.scans(lake, sha256s)
    tally = searchable.make_copies(lake, scans, progress)
    copies = account(searchable.STAGE.outcomes(lake, scans))
    return dg.MaterializeResult(
        metadata=reports.counts(copies, tally) | {"path": lake.store.location(searchable.FOLDER)},
        check_results=reports.account_checks(copies),
    )


def _files_of(context: dg.AssetExecutionContext, storage: Storage) -> tuple[Lake, pa.ChunkedArray]:
    days, lake = days_of(context), storage.lake()
    return lake, distinct(listed_with_hashes(lake, days)["sha256"])
