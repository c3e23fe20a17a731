"""What the commands that run the pipeline show while they work, and at the end."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from rich.progress import TaskID

    from deepform_dagster.orchestration.embedded import Runner

_CAUSES_SHOWN = 5
_SECONDS_BETWEEN_DRAWS = 0.2


@contextmanager
def running() -> Iterator["Runner"]:
    """With a progress bar for each task."""
    from deepform_dagster.cli.progress import progress_bars
    from deepform_dagster.orchestration.embedded import runner
    from deepform_dagster.pipeline import settings

    settings.jobs()
    tasks: dict[str, TaskID] = {}
    drawn_at = 0.0

    def show(task: str, done: int, total: int) -> None:
        nonlocal drawn_at
        if task not in tasks:
            tasks[task] = bars.add_task(task)
        if not done:
            bars.reset(tasks[task], total=total)
        bars.update(tasks[task], completed=done, total=total)
        if done == total or time.monotonic() - drawn_at > _SECONDS_BETWEEN_DRAWS:
            drawn_at = time.monotonic()
            bars.refresh()

    with progress_bars(auto_refresh=False) as bars, runner(show) as opened:
        yield opened


def summarize(runner: "Runner", started: float) -> None:
    """Exits 1 if a listing failed, or files did for a reason that lies with this machine."""
    from deepform_dagster.pipeline import release

    def total(asset: str, fact: str) -> int:
        return sum(facts[fact] for facts in runner.facts.get(asset, []))

    typer.echo(
        f"This run: {total('fcc_filings', 'new') + total('station_filings', 'new'):,} listed, "
        f"{total('ocr_pages', 'done_in_this_run'):,} read, "
        f"{total('extracted_documents', 'done_in_this_run'):,} extracted, "
        f"in {time.perf_counter() - started:.1f} s."
    )
    causes: Counter[str] = Counter()
    for year, held in release.summaries(runner.lake, release.known_years(runner.lake)).items():
        causes.update(held["causes"])
        typer.echo(
            f"{year}: {_counted(held['listed'], 'file')} ({held['failed']:,} failed), "
            f"{_counted(held['documents'], 'document')} ({held['awaiting_review']:,} to review), "
            f"{_counted(held['buys'], 'buy')} -> {held['path']}"
        )
    for cause, count in causes.most_common(_CAUSES_SHOWN):
        typer.echo(f"  {count:,} failed: {cause}")
    for facts in runner.facts.get("searchable_pdfs", [])[:1]:
        typer.echo(f"Searchable copies: {total('searchable_pdfs', 'files'):,} -> {facts['path']}")
    faults = total("ocr_pages", "to_retry") + total("extracted_documents", "to_retry")
    if to_retry := faults + total("filing_pdfs", "to_retry"):
        typer.echo(f"A later run will try {to_retry:,} of the failed files again.", err=True)
    for fault in runner.listing_faults:
        typer.echo(f"Incomplete: {fault}", err=True)
    if faults or runner.listing_faults:
        raise typer.Exit(1)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
