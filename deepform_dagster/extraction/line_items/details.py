"""What a row says besides its money and dates: program, times, length, class of time and copy."""

import re
from datetime import time
from functools import lru_cache

from deepform_dagster.extraction.line_items import wording
from deepform_dagster.extraction.line_items.days import Days
from deepform_dagster.extraction.line_items.entries import ScheduleEntry
from deepform_dagster.extraction.line_items.programs import program_of
from deepform_dagster.schema.documents import DAYPARTS, LONGEST_DAYPART_HOURS, ROTATION
from deepform_dagster.schema.table import Row
from deepform_dagster.values import parse_slot, parse_time

_CLASS_OF_TIME = re.compile(r"class of time\W+(.+)", re.IGNORECASE)


def details_of(entry: ScheduleEntry, air_time: str | None) -> Row:
    """Gives the columns that describe an entry, taking any that it lacks from its line."""
    line = entry.line
    is_week = entry is not line and not entry.length and not entry.air_times
    slot = _slot(entry) or _slot(line)
    program = program_of(line if is_week or not entry.program else entry)
    is_news = "network" not in entry.roles and "news" in (program or "").lower()
    return _times(slot, air_time, is_news) | {
        "program": program,
        "time_class": _time_class(entry) or _time_class(line),
        "length_seconds": entry.length or line.length,
        "ad_id": wording.ad_id_of(entry.row.cells, entry.header) if entry.air_times else None,
        "page": entry.row.sheet.page.number,
        "box": str(entry.row.box),
    }


@lru_cache(maxsize=4096)
def _times(slot: str | None, air_time: str | None, is_news: bool) -> Row:
    start, end = (parse_slot(slot) or (parse_time(slot), None)) if slot else (None, None)
    aired = parse_time(air_time) if air_time else None
    daypart = _daypart(aired, None) if aired else start and _daypart(start, end)
    if daypart == "prime" and _follows_prime(start or aired, end, is_news):
        daypart = "late_night"
    moments = {"time_from": start, "time_to": end, "aired_at": aired}
    return {name: at and at.isoformat("minutes") for name, at in moments.items()} | {
        "air_time": air_time or slot,
        "daypart": daypart,
    }


def _follows_prime(start: time | None, end: time | None, is_news: bool) -> bool:
    """Tells late news, and what follows it, where prime time ends before 11, as in Central time."""
    if start is None or start < time(21 if is_news else 22):
        return False
    return is_news or (end is not None and (start >= time(22, 30) or start < end < time(22, 45)))


def _daypart(start: time, end: time | None) -> str:
    """Gives the daypart in which a time, or the middle of a slot, lies."""
    first, last = (moment.hour + moment.minute / 60 for moment in (start, end or start))
    hours = (last - first) % 24
    if hours > LONGEST_DAYPART_HOURS or start == end:
        return ROTATION
    return min(DAYPARTS, key=lambda name: (first + hours / 2 - DAYPARTS[name]) % 24)


def weekdays_of(entry: ScheduleEntry) -> Days | None:
    """Gives the days on which it may air, which a narrow column puts on a row of their own."""
    if entry.days or entry.header is None:
        return entry.days
    for row in entry.nearby:
        for cell in row.cells[:2]:
            if cell.kind == "days" and entry.header.nearest(cell).role in ("days", "slot"):
                days: Days = cell.value
                return days
    return None


def _slot(entry: ScheduleEntry) -> str | None:
    """Gives the time ordered, which can stand on a row below the prices."""
    header = entry.header
    if entry.slot or entry.air_times or header is None:
        return entry.slot
    slots = (c for row in entry.nearby if row.figure_count for c in row.cells if c.kind == "slot")
    has_column = "slot" in header.roles
    return next((c.text for c in slots if not has_column or header.is_under(c, "slot")), None)


def _time_class(entry: ScheduleEntry) -> str | None:
    for row in entry.nearby:
        if stated := _CLASS_OF_TIME.match(row.text):
            return stated[1]
    if "time_class" not in entry.roles:
        return None
    cells = (c for c in entry.row.cells if c.role == "time_class" and c.kind in ("word", "number"))
    return next((cell.text for cell in cells if any(map(str.isalnum, cell.text))), None)
