"""`deepform run` and `deepform backfill`."""

import time
from typing import Annotated

import typer

from deepform_dagster.cli.pipeline_report import running, summarize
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
    from deepform_dagster import samples
    from deepform_dagster.pipeline import listing, settings
    from deepform_dagster.sources.opening import open_source

    opened = open_source(str(samples.FOLDER) if source is None else source, settings.home())
    today = listing.today()
    if not opened.has_upload_days and not opened.list_files(today):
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


def backfill(
    first: Annotated[
        str | None, typer.Option("--from", help="First upload day: YYYY-MM-DD.")
    ] = None,
    last: Annotated[str | None, typer.Option("--to", help="Last day. Default: the first.")] = None,
    year: Annotated[int | None, typer.Option(help="Walk the stations' folders of a year.")] = None,
    station: Annotated[
        list[str] | None,
        typer.Option(help="With --year, a call sign or facility id. Default: all not yet walked."),
    ] = None,
) -> None:
    """Fetch past filings from the FCC: a range of upload days, or a whole election year."""
    started = time.perf_counter()
    if (first is None) == (year is None) or (last and not first) or (station and not year):
        raise DeepformError("give either --from DAY [--to DAY] or --year YEAR [--station NAME]")
    from deepform_dagster.orchestration.partitions import days_between
    from deepform_dagster.pipeline import listing, settings
    from deepform_dagster.sources.fcc.source import FccSource

    days = [] if first is None else days_between(first, last or first)
    year = None if year is None else listing.check_year(year)
    fcc = FccSource.from_environment(settings.home())
    with running() as runner:
        if year:
            runner.walk(
                station or listing.unwalked_stations(runner.lake, fcc.stations(), year), year
            )
        runner.ingest(fcc, days)
        runner.catch_up()
        runner.publish()
    summarize(runner, started)
