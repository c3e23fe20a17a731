"""Decides which jobs are due. The `deepform` command and Dagster's daemon both follow this plan."""

from collections.abc import Sequence
from datetime import date, datetime
from itertools import groupby
from typing import Any, NamedTuple

from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import listing, release, status

DAYS_PER_RUN = 14  # a run for each day would add seconds of overhead to each

JOBS_TO_FINISH = ("catch_up", "read_fetched", "reextract")  # from fetching, reading or extracting


class Work(NamedTuple):
    """One run of a job, over consecutive partitions."""

    job: str
    keys: Sequence[Any] = ()
    config: dict[str, Any] | None = None


def config_of(asset: str, **config: Any) -> dict[str, Any]:
    return {"ops": {asset: {"config": config}}}


def to_ingest(source_name: str, days: Sequence[date]) -> list[Work]:
    config = config_of("fcc_filings", source=source_name)
    return [Work("ingest", run, config) for run in day_ranges(days)]


def to_finish(
    lake: Lake, model_version: str, failed_before: datetime, may_fetch: bool = True
) -> list[Work]:
    """Finds what earlier runs left undone, or did with an earlier reader or model.

    A failure is tried again only if it became due by `failed_before`.
    """
    fetching, *later = status.days_due(lake, model_version, failed_before)
    due = dict(zip(JOBS_TO_FINISH, [fetching if may_fetch else set(), *later], strict=True))
    return [
        Work(next(job for job, days in due.items() if days.intersection(run)), run)
        for run in day_ranges(sorted(set().union(*due.values())))
    ]


def to_publish(lake: Lake) -> Work | None:
    """Gives the next step only, because linking finds out which years there are."""
    if not listing.listed_files(lake).version():
        return None
    if release.are_sponsors_stale(lake):
        return Work("link")
    stale = release.stale_years(lake, release.known_years(lake))
    return Work("release", stale) if stale else None


def day_ranges(days: Sequence[date]) -> list[list[date]]:
    """Cuts sorted days into runs of consecutive ones, none longer than one run should take."""
    runs = groupby(enumerate(days), key=lambda pair: pair[1].toordinal() - pair[0])
    stretches = [[day for _, day in run] for _, run in runs]
    return [s[i : i + DAYS_PER_RUN] for s in stretches for i in range(0, len(s), DAYS_PER_RUN)]
