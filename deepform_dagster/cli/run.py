"""`deepform run`."""

import gc
import time
from typing import Annotated

import typer

from deepform_dagster.cli.pipeline_report import running, summarize
from deepform_dagster.cli.startup import check_memory_limit, skip_optional_libraries
from deepform_dagster.errors import DeepformError


def run(
    source: Annotated[
        str | None,
        typer.Argument(help="A folder, an s3:// prefix or fcc. Default: the bundled samples."),
    ] = None,
    searchable: Annotated[
        bool, typer.Option("--searchable", help="Then make searchable copies of the scans.")
    ] = False,
) -> None:
    """Take a source's filings through the pipeline to the release. Only new work is done."""
    started = time.perf_counter()
    check_memory_limit()
    skip_optional_libraries()
    gc.set_threshold(500_000)  # by default, searching what imports make takes a fifth of their time
    from deepform_dagster import samples
    from deepform_dagster.pipeline import listing, settings
    from deepform_dagster.sources.folder import FolderSource
    from deepform_dagster.sources.opening import open_source

    opened = open_source(str(samples.FOLDER) if source is None else source, settings.home())
    today = listing.today()
    if isinstance(opened, FolderSource):
        opened.check_for_pdfs()
    elif not opened.has_upload_days and not opened.list_files(today):
        raise DeepformError(f"no PDF files in {opened.name}")
    with running() as runner:
        if opened.has_upload_days:
            days = listing.nightly_days(runner.lake, today)
        else:
            days = [today] if listing.unseen_files(runner.lake, opened) else []
        runner.ingest(opened, days)
        runner.catch_up()
        runner.publish()
        if searchable:
            runner.make_searchable()
    summarize(runner, started)
