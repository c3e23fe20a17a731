"""The four ways in which assets are partitioned, and the keys of a run."""

import warnings
from collections.abc import Callable, Sequence
from datetime import date

import dagster as dg

from deepform_dagster.errors import DeepformError
from deepform_dagster.pipeline.listing import FIRST_DAY, today
from deepform_dagster.pipeline.plan import Work
from deepform_dagster.pipeline.release import is_year
from deepform_dagster.sources.fcc.times import EASTERN

DAYS = dg.DailyPartitionsDefinition(
    start_date=FIRST_DAY.isoformat(), timezone=EASTERN.key, end_offset=1
)
YEARS = dg.DynamicPartitionsDefinition(name="election_years")
MANIFESTS = dg.DynamicPartitionsDefinition(name="manifests")
STATIONS = dg.DynamicPartitionsDefinition(name="stations")

warnings.filterwarnings("ignore", ".*backfill_policy", dg.BetaWarning)

_KEY_TAG = "dagster/partition"
_RANGE_TAGS = ("dagster/asset_partition_range_start", "dagster/asset_partition_range_end")


def check_day(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        day = None
    if day is None or day.isoformat() != text or not FIRST_DAY <= day <= today():
        raise DeepformError(f"{text!r} is not a day from {FIRST_DAY} to today, as YYYY-MM-DD")
    return day


def check_year_key(text: str) -> None:
    if not is_year(text):
        raise DeepformError(f"{text!r} is not an election year: give an even year, or unknown")


def days_between(first: str, last: str) -> list[date]:
    start, end = check_day(first), check_day(last)
    if start > end:
        raise DeepformError(f"the first day, {first}, is after the last, {last}")
    return [date.fromordinal(number) for number in range(start.toordinal(), end.toordinal() + 1)]


def days_of(context: dg.AssetExecutionContext) -> list[date]:
    return days_between(*_bounds(context, "2020-10-01"))


def partition_keys(
    context: dg.AssetExecutionContext,
    partitions: dg.DynamicPartitionsDefinition,
    example: str,
    check: Callable[[str], object],
) -> list[str]:
    """Gives the run's keys. A new one that passes `check` becomes a partition."""
    first, last = _bounds(context, example)
    for key in {first, last}:
        check(key)
    keys = add_keys(context.instance, partitions, list(dict.fromkeys([first, last])))
    return keys[keys.index(first) : keys.index(last) + 1]


def add_keys(
    instance: dg.DagsterInstance, partitions: dg.DynamicPartitionsDefinition, keys: Sequence[str]
) -> list[str]:
    """Adds partitions, and returns all the keys in the order that ranges follow."""
    instance.add_dynamic_partitions(str(partitions.name), keys)
    return list(instance.get_dynamic_partitions(str(partitions.name)))


def range_tags(keys: Sequence[object]) -> dict[str, str]:
    """Gives the tags of one run, from the first of the keys to the last."""
    if len(keys) == 1:
        return {_KEY_TAG: str(keys[0])}
    return dict(zip(_RANGE_TAGS, (str(keys[0]), str(keys[-1])), strict=True))


def tags_of(instance: dg.DagsterInstance, work: Work) -> dict[str, str]:
    """Gives the tags of the run that does the work. Years become partitions if they are new."""
    keys = work.keys
    if work.job == "release":
        keys = [year for year in add_keys(instance, YEARS, keys) if year in keys]
    return range_tags(keys) if keys else {}


def _bounds(context: dg.AssetExecutionContext, example: str) -> tuple[str, str]:
    tags = context.run.tags
    first, last = (tags.get(name) or tags.get(_KEY_TAG) for name in _RANGE_TAGS)
    if not first or not last:
        hint = f'{{"{_KEY_TAG}": "{example}"}}'
        raise DeepformError(f"this job needs a partition, as in --tags '{hint}'")
    return first, last
