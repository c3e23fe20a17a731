"""Spreads a line's spots over Monday-to-Sunday weeks, as far as the document says how they fall."""

from datetime import date, timedelta
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from deepform_dagster.extraction.line_items.days import Days
from deepform_dagster.values import monday_of

LONGEST_LINE = timedelta(days=2 * 366)  # a longer one has a misread year


class Share(NamedTuple):
    first: date
    last: date
    spots: int


def _open_days(first: date, last: date, days: Days | None) -> list[date]:
    every = [first + timedelta(days=step) for step in range((last - first).days + 1)]
    return [day for day in every if days is None or days.marks[day.weekday()]] or every


def by_week(shares: list[Share]) -> list[Share]:
    """Adds up shares, in order of date, that lie in one week."""
    weeks = groupby(shares, lambda share: (monday_of(share.first), monday_of(share.last)))
    groups = [list(group) for _, group in weeks]
    return [
        Share(g[0].first, max(share.last for share in g), sum(share.spots for share in g))
        for g in groups
    ]


def with_lost_count(days: Days, whole: Share) -> Days:
    """Restores a count that OCR lost, if all the days with no count are in one week."""
    every = _open_days(whole.first, whole.last, None)
    blanks = [day for day in every if not days.marks[day.weekday()]]
    lost = whole.spots - sum(days.marks)
    if lost <= 0 or len(set(map(monday_of, blanks))) != 1:
        return days
    lost_on = blanks[0].weekday()
    return days._replace(marks=tuple(lost if n == lost_on else m for n, m in enumerate(days.marks)))


@lru_cache(maxsize=4096)
def spread(whole: Share, days: Days | None, per_week: int | None) -> list[Share]:
    """Splits a line's spots by week, or leaves them whole if nothing says how they fall."""
    first, last, spots = whole
    if not timedelta(0) < last - first < LONGEST_LINE:
        return [whole]
    open_days = _open_days(first, last, days)
    weeks = by_week(
        [Share(day, day, days.marks[day.weekday()] if days else 1) for day in open_days]
    )
    marked = sum(week.spots for week in weeks)
    if len(weeks) == 1:
        return [weeks[0]._replace(spots=spots)]
    if days and days.is_counted and marked == spots:
        return weeks
    are_alike = days and days.is_counted and len({week.spots for week in weeks}) == 1
    weekly = per_week or (weeks[0].spots if are_alike else 0)
    if len(weeks) % 2 and (last - first).days >= 14 and weekly * len(weeks[::2]) == spots:
        return [week._replace(spots=weekly) for week in weeks[::2]]  # a week on, and a week off
    if are_alike and not per_week:
        weekly = spots // len(weeks)  # whatever count OCR has lost
    if weekly * len(weeks) == spots:
        return [week._replace(spots=weekly) for week in weeks]
    if days and marked == spots:  # as many spots as days marked
        return weeks
    return [Share(open_days[0], open_days[-1], spots)]


def spread_less(
    whole: Share, days: Days | None, per_week: int | None, missed: list[date]
) -> list[Share]:
    """Splits the spots as first ordered, less those missed. Gives none if they do not agree."""
    if days and days.is_counted and (whole.last - whole.first).days < 7:
        weekdays = [day.weekday() for day in missed]
        marks = (max(mark - weekdays.count(day), 0) for day, mark in enumerate(days.marks))
        return spread(whole, days._replace(marks=tuple(marks)), per_week)
    ordered = spread(whole._replace(spots=whole.spots + len(missed)), days, per_week)
    left = [
        Share(first, last, spots - sum(first <= day <= last for day in missed))
        for first, last, spots in ordered
    ]
    shares = [share for share in left if share.spots > 0]
    return shares if len(ordered) > 1 and sum(s.spots for s in shares) == whole.spots else []
