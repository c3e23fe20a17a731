"""The tables of a traffic system's sketch: a row for each line, spot, station, week or month."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import groupby

from deepform_dagster.samples.facts import Facts
from deepform_dagster.samples.grid import GridRow, draw_grid
from deepform_dagster.samples.history import broadcast_month, lines_between
from deepform_dagster.samples.printer import Printer
from deepform_dagster.samples.style import MONTHS
from deepform_dagster.values import monday_of

_MONEY = ("{gross}", "{net}", "{due}", "{rate}", "{charges}")
_SUMMED = re.compile(
    r"\{(gross|net|due|spots|charges|dropped|\w*commission|zero|audience|rating)\}"
)


def _draw_table(
    parts_of: Callable[[Facts], list[Facts]], sheet: Printer, facts: Facts, items: str
) -> None:
    """Draws a row for each part. `{weeks}` is a column a week, and `+Total` a row of sums."""
    parts = parts_of(facts)
    items, has_total, total = items.partition(" | +")
    headings: dict[str, str] = {}
    texts: dict[str, str] = {}
    for index, (heading, text) in enumerate(parts[0].items(items)):
        if heading is None:
            headings |= {str(day): f"{day.month}/{day.day}" for day in sorted(_weeks(facts))}
        else:
            name = f"amount {index}" if text in _MONEY else f"text {index}"
            headings[name], texts[name] = heading, text
    rows = [
        GridRow(
            {name: text.format_map(part) for name, text in texts.items()}
            | {str(monday): str(spots) for monday, spots in _weeks(part).items()}
        )
        for part in parts
    ]
    if has_total:
        sums = {name: text.format_map(facts) for name, text in texts.items() if _SUMMED.match(text)}
        rows.append(GridRow({next(iter(headings)): total or facts["flight"]} | sums, is_bold=True))
    draw_grid(sheet, headings, rows, share=1.0 if len(headings) > 5 else 0.6)


def _weeks(facts: Facts) -> Counter[date]:
    return Counter(monday_of(day) for line in facts.document.lines for day in line.air_dates)


def _by_line(facts: Facts) -> list[Facts]:
    """Shares the lines out among the document's stations, in order."""
    stations, lines = (facts.document.station or "").split("+"), facts.document.lines
    return [
        facts.part(index + 1, (line,), stations[index * len(stations) // len(lines)])
        for index, line in enumerate(lines)
    ]


def _by_spot(facts: Facts) -> list[Facts]:
    return [
        facts.part(part.row, (replace(line, air_dates=(day,)),), part.document.station)
        for part in _by_line(facts)
        for line in part.document.lines
        for day in line.air_dates
    ]


def _by_station(facts: Facts) -> list[Facts]:
    groups = groupby(_by_line(facts), lambda part: part.document.station)
    return [
        facts.part(row, tuple(part.document.lines[0] for part in parts), station)
        for row, (station, parts) in enumerate(groups, start=1)
    ]


def _by_period(period_of: Callable[[date], tuple[date, date]], facts: Facts) -> list[Facts]:
    return [
        facts.part(row, lines_between(facts.document, *period), facts.document.station)
        for row, period in enumerate(sorted(set(map(period_of, _weeks(facts)))), start=1)
    ]


def _draw_year(sheet: Printer, facts: Facts, _: str) -> None:
    """Draws the gross of each of the twelve months, most of them zero."""
    months = _by_period(broadcast_month, facts)
    sums = {part.document.flight_to.month: part["gross"] for part in months}
    cells = {name: sums.get(number, facts["zero"]) for number, name in enumerate(MONTHS, start=1)}
    headings = {"year": str(facts.document.flight_to.year)} | {name: name[:3] for name in MONTHS}
    draw_grid(sheet, headings, [GridRow(cells | {"year": "Gross:"})])


TABLES: dict[str, Callable[[Printer, Facts, str], None]] = {
    "lines": partial(_draw_table, _by_line),
    "spots": partial(_draw_table, _by_spot),
    "stations": partial(_draw_table, _by_station),
    "months": partial(_draw_table, partial(_by_period, broadcast_month)),
    "weeks": partial(_draw_table, partial(_by_period, lambda day: (day, day + timedelta(6)))),
    "year": _draw_year,
}
