"""Turns charges into rows of the `line_items` table: dated, split by week and described."""

from dataclasses import replace
from datetime import date, timedelta

from deepform_dagster.extraction.line_items import wording
from deepform_dagster.extraction.line_items.charges import Charge
from deepform_dagster.extraction.line_items.days import Days
from deepform_dagster.extraction.line_items.details import details_of, weekdays_of
from deepform_dagster.extraction.line_items.entries import ScheduleEntry
from deepform_dagster.extraction.line_items.flight import Flight
from deepform_dagster.extraction.line_items.weeks import (
    Share,
    by_week,
    spread,
    spread_less,
    with_lost_count,
)
from deepform_dagster.schema.table import Row
from deepform_dagster.values import monday_of

_NO_COUNTS = ("line", "length", "weeks", "weekday", "per_day", "time_class")
LATEST_MAKEGOOD_DAYS = 31  # outside its flight
MAX_STRAYS = 0.2  # the share of a document's lines that can be taken as misdated


def without_misread_dates(charges: list[Charge], flight: Flight) -> list[Charge]:
    """Mends the odd scanned row that lies outside the flight, having lost or gained a digit."""
    meant = [_dates_meant(charge.entry, flight) for charge in charges]
    if len(meant) - meant.count(None) > MAX_STRAYS * len(charges):
        return charges  # it is the flight that is wrong
    return [
        charge if dates is None else replace(charge, entry=replace(charge.entry, dates=dates))
        for charge, dates in zip(charges, meant, strict=True)
    ]


def _dates_meant(entry: ScheduleEntry, flight: Flight) -> list[date] | None:
    """Gives a stray spot its day in the flight, and a stray line no dates. Others get None."""
    start, end = flight.first, flight.last
    if not (entry.row.sheet.page.is_ocr and start and end and (dates := _dates(entry, flight))):
        return None
    first, last = dates
    days_outside = max(start - last, first - end).days
    if not entry.air_times:
        return [] if days_outside > 0 else None
    if days_outside <= LATEST_MAKEGOOD_DAYS:
        return None
    flight_days = (start + timedelta(days=step) for step in range((end - start).days + 1))
    alike = [day for day in flight_days if day.day == first.day]
    return alike if len(alike) == 1 else None


def rows_of(charge: Charge, flight: Flight) -> list[Row]:
    """Gives one row for each time aired, else for each week, else for the whole charge."""
    entry, rate, shares = charge.entry, charge.rate, _shares(charge, flight)
    first, last = (shares[0].first, shares[-1].last) if shares else (None, None)
    whole = {"date_from": first, "date_to": last, "spots": charge.spots, "rate": rate}
    if rate is None or not charge.spots or rate * charge.spots != charge.amount:
        return [details_of(entry, None) | whole | {"amount": charge.amount}]
    if len(entry.air_times) == charge.spots:
        spot = whole | {"spots": 1, "amount": rate}
        return [details_of(entry, air_time) | spot for air_time in entry.air_times]
    whole |= details_of(entry, None) | {"amount": charge.amount}
    weeks = ({"date_from": a, "date_to": b, "spots": n, "amount": n * rate} for a, b, n in shares)
    return [whole | week for week in weeks] or [whole]


def _shares(charge: Charge, flight: Flight) -> list[Share]:
    entry, spots = charge.entry, charge.spots or 0
    if shares := _grid_shares(entry, spots, flight):
        is_right = sum(share.spots for share in shares) == spots
        return shares if is_right else [Share(shares[0].first, shares[-1].last, spots)]
    dates = _dates(entry, flight)
    if not dates:
        return []
    first, last = dates
    if first == last:
        return [Share(first, last, spots)]
    days = weekdays_of(entry)
    if "per_day" in entry.roles and (daily := _daily_count(entry)):
        days = Days(tuple(daily * bool(mark) for mark in (days.marks if days else [1] * 7)), True)
    whole = Share(first, last, spots)
    if entry.row.sheet.page.is_ocr and days and days.is_counted and (last - first).days < 7:
        days = with_lost_count(days, whole)
    per_week = entry.figures.per_week or _weekly_count(entry, whole)
    missed = [day for day in map(flight.dated, charge.missed) if day and first <= day <= last]
    if missed and (shares := spread_less(whole, days, per_week, missed)):
        return shares
    if per_week and len(listed := _listed_weeks(entry, flight)) * per_week == spots:
        weeks = (Share(*_within(*flight.week_named(day), first, last), per_week) for day in listed)
        return [share for week in weeks for share in spread(week, days, None)]
    return spread(whole, days, per_week)


def _daily_count(entry: ScheduleEntry) -> int | None:
    cells = entry.row.cells
    return next((c.value for c in cells if c.role == "per_day" and c.kind == "number"), None)


def _listed_weeks(entry: ScheduleEntry, flight: Flight) -> list[date]:
    """Gives the weeks named in its heading, or under it: `Run weeks of: 10/5, 10/19`."""
    rows = [row for row in entry.nearby if row.figure_count and "weeks of" in row.text.lower()]
    rows += [entry.dated_by] if entry.dated_by and entry.dated_by.lists_weeks else []
    return [day for row in rows for cell in row.dates if (day := flight.dated(cell.value))]


def _weekly_count(entry: ScheduleEntry, whole: Share) -> int | None:
    """Gives the spots in each week, if one of the row's numbers multiplies out as that."""
    weeks = (monday_of(whole.last) - monday_of(whole.first)).days // 7 + 1
    cells = entry.row.cells[1:] if weeks > 1 else []
    counts = (c.value for c in cells if c.kind == "number" and c.role not in _NO_COUNTS)
    return next((count for count in counts if count * weeks == whole.spots), None)


def _dates(entry: ScheduleEntry, flight: Flight) -> tuple[date, date] | None:
    """Gives its first and last day. A week is cut to its line's; no dates mean the flight's."""
    if not entry.dates:
        return (flight.first, flight.last) if flight.first and flight.last else None
    first, last = flight.dated(entry.dates[0]), flight.dated(entry.dates[-1])
    if first is None or last is None:
        return None
    if len(entry.dates) == 1 and _names_a_week(entry):
        first, last = flight.week_named(first)
    if len(entry.dates) == 1 and (weeks := entry.figures.weeks) and not entry.air_times:
        last = monday_of(first) + timedelta(days=7 * weeks - 1)
    if entry.row.sheet.page.is_ocr:  # one misread digit can stretch a line over months
        first, last = _within(first, last, flight.first, flight.last)
    parent = entry.parent
    if parent and len(parent.dates) == 2 and not entry.length and (line := _dates(parent, flight)):
        return _within(first, last, *line)
    return first, max(first, last)


def _within(first: date, last: date, start: date | None, end: date | None) -> tuple[date, date]:
    if start and end and max(first, start) <= min(last, end):
        return max(first, start), min(last, end)
    return first, max(first, last)


def _names_a_week(entry: ScheduleEntry) -> bool:
    if entry.air_times:
        return False
    captions = [c.text for c in entry.header.columns if c.role == "date"] if entry.header else []
    return any(map(wording.WEEK.search, [(entry.dated_by or entry.row).text, *captions]))


def _grid_shares(entry: ScheduleEntry, total: int, flight: Flight) -> list[Share]:
    """Dates the counts in a grid. A column is a day if the next is the day after, else a week."""
    if not entry.grid or (entry.dates and not any(entry.grid.values())):
        return []
    days = flight.grid_days(list(entry.grid))
    counts = {day: count for day, count in zip(days, entry.grid.values(), strict=True) if day}
    is_daily = any(day + timedelta(days=1) in counts for day in counts)

    def shares_of(start: date, end: date, spots: int) -> list[Share]:
        if not is_daily:
            start, end = flight.week_named(start)[0], flight.week_named(end)[1]
        whole = Share(*_within(start, end, flight.first, flight.last), spots)
        return spread(whole, weekdays_of(entry), None)

    shares = [share for day, n in counts.items() if n for share in shares_of(day, day, n)]
    blanks = [day for day, count in counts.items() if count is None]
    lost = total - sum(share.spots for share in shares)
    if lost > 0 and blanks and entry.row.sheet.page.is_ocr:  # it loses lone digits
        shares += shares_of(min(blanks), max(blanks), lost)
    return by_week(sorted(shares))
