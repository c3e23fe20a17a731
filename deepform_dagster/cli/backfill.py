"""`deepform backfill`."""

import time
from functools import partial
from typing import Annotated

import typer

from deepform_dagster.cli.pipeline_report import running, summarize
from deepform_dagster.cli.startup import check_memory_limit
from deepform_dagster.errors import DeepformError


def backfill(
    first: Annotated[
        str | None, typer.Option("--from", help="First upload day: YYYY-MM-DD.")
    ] = None,
    last: Annotated[str | None, typer.Option("--to", help="Last day. Default: the first.")] = None,
    year: Annotated[
        int | None, typer.Option(help="Walk the stations' folders of an election.")
    ] = None,
    station: Annotated[
        list[str] | None,
        typer.Option(help="With --year, a call sign or facility id. Default: all not yet walked."),
    ] = None,
) -> None:
    """Fetch past filings from the FCC: a range of upload days, or a whole election year."""
    started = time.perf_counter()
    check_memory_limit()
    if (first is None) == (year is None) or (last and not first) or (station and not year):
        raise DeepformError("give either --from DAY [--to DAY] or --year YEAR [--station NAME]")
    from deepform_dagster.orchestration.backfill import backfill_election, walk
    from deepform_dagster.orchestration.partitions import days_between
    from deepform_dagster.pipeline import listing, settings
    from deepform_dagster.sources.fcc.source import FccSource

    days = [] if first is None else days_between(first, last or first)
    year = None if year is None else listing.check_year(year)
    fcc = FccSource.from_environment(settings.home())
    with running() as runner:
        if year and station:
            list(walk(runner, station, year))
        elif year:
            backfill_election(runner, fcc, year, partial(typer.echo, err=True))
        runner.ingest(fcc, days)
        runner.catch_up()
        runner.publish()
    summarize(runner, started)
