"""What the commands that run the pipeline show while they work, and at the end."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import typer

from deepform_dagster.plurals import counted

if TYPE_CHECKING:
    from rich.progress import TaskID

    from deepform_dagster.orchestration.runner import Runner

_CAUSES_SHOWN = 8
_NAMES_SHOWN = 3
_SECONDS_BETWEEN_DRAWS = 0.2


@contextmanager
def running() -> Iterator["Runner"]:
    """Opens a runner that draws a progress bar for each task."""
    from deepform_dagster.cli.progress import progress_bars
    from deepform_dagster.orchestration.runner import Runner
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

    with progress_bars(auto_refresh=False) as bars, closing(Runner(show)) as opened:
        yield opened


def summarize(runner: "Runner", started: float) -> None:
    """Prints what was done. Exits 1 if it is incomplete, or files failed through this machine."""
    from deepform_dagster.pipeline import release

    def total(asset: str, fact: str) -> int:
        return sum(facts[fact] for facts in runner.facts.get(asset, []))

    def latest(asset: str, fact: str) -> list[Any]:
        return [facts[fact] for facts in runner.partition_facts.get(asset, {}).values()]

    typer.echo(
        f"This run: {total('fcc_filings', 'new') + total('station_filings', 'new'):,} listed, "
        f"{total('ocr_pages', 'done_in_this_run'):,} read, "
        f"{total('extracted_documents', 'done_in_this_run'):,} extracted, "
        f"in {time.perf_counter() - started:.1f} s."
    )
    releases = release.summaries(runner.lake, release.known_years(runner.lake))
    lines = [
        *(_year_line(year, held) for year, held in releases.items()),
        *_failure_lines(list(releases.values())),
        *([] if runner.refusal else _change_lines(runner.changes)),
        *_advice(releases, release.unmatched(runner.lake), release.references().missing()),
    ]
    for facts in runner.facts.get("searchable_pdfs", [])[:1]:
        lines += [
            f"Searchable copies: {sum(latest('searchable_pdfs', 'files')):,} -> {facts['path']}"
        ]
    typer.echo("\n".join(lines))

    faults = sum(latest("ocr_pages", "to_retry") + latest("extracted_documents", "to_retry"))
    if to_retry := faults + sum(latest("filing_pdfs", "to_retry")):
        typer.echo(f"A later run will try {to_retry:,} of the failed files again.", err=True)
    for fault in (*runner.listing_faults, *filter(None, [runner.refusal])):
        typer.echo(f"Incomplete: {fault}", err=True)
    if faults or runner.listing_faults or runner.refusal:
        raise typer.Exit(1)


def _year_line(year: str, held: dict[str, Any]) -> str:
    waiting = held["listed"] - held["read"] - held["failed"]
    return (
        f"{year}: {counted(held['listed'], 'file')} ({held['failed']:,} failed"
        f"{f', {waiting:,} not yet read' if waiting else ''}), "
        f"{counted(held['documents'], 'document')} ({held['awaiting_review']:,} to review), "
        f"{counted(held['buys'], 'buy')} -> {held['path']}"
    )


def _failure_lines(releases: list[dict[str, Any]]) -> Iterator[str]:
    counts: Counter[str] = Counter()
    names: dict[str, list[str]] = {}
    for failure in (failure for held in releases for failure in held.get("failures", [])):
        counts[failure["cause"]] += failure["files"]
        names.setdefault(failure["cause"], []).extend(failure["names"])
    shown = dict(counts.most_common(_CAUSES_SHOWN))
    for cause, count in shown.items():
        yield f"  Skipped {counted(count, 'file')}: {cause} ({_some(names[cause], count)})"
    if (others := sum(held["failed"] for held in releases) - sum(shown.values())) > 0:
        yield f"  Skipped {others:,} more. The `error` column of documents.csv has each cause."


def _change_lines(changes: list[dict[str, float] | None]) -> Iterator[str]:
    if None in changes:
        return
    counts: Counter[str] = Counter()
    for change in changes:
        counts.update(change)
    dollars = round(counts.pop("dollars", 0), 2)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    total = f"the total {'rose' if dollars > 0 else 'fell'} by ${abs(dollars):,.2f}"
    yield f"Buys changed: {'; '.join(filter(None, [kinds, total if dollars else ''])) or 'none'}."


def _advice(releases: dict[str, Any], unmatched: list[str], missing: list[str]) -> Iterator[str]:
    if overwritten := sum(held.get("overwritten", 0) for held in releases.values()):
        ids = [each for held in releases.values() for each in held.get("overwritten_ids", [])]
        yield (
            f"Overwritten by another buy, but still counted: {_some(ids, overwritten)}. "
            "Accept each in `deepform review`, or take it out with `deepform forget ID`."
        )
    if unmatched:
        quoted = _some([repr(name) for name in unmatched], len(unmatched))
        yield f"In sponsor-overrides.csv, but on no document: {quoted}."
    if missing and releases:
        commands = " and ".join(f"`{command}`" for command in missing)
        yield f"Some columns are blank for want of public tables. Run {commands}, then run again."


def _some(names: list[str], count: int) -> str:
    shown = names[:_NAMES_SHOWN]
    return ", ".join(shown) + (f" and {count - len(shown):,} more" if count > len(shown) else "")
