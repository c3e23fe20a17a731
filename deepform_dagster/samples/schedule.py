"""Schedule tables: lines with date ranges, weekly and daily grids, and aired spots."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from deepform_dagster.samples.content import SampleDocument, SampleLine
from deepform_dagster.samples.grid import GridRow, draw_grid
from deepform_dagster.samples.printer import Printer
from deepform_dagster.samples.style import Style
from deepform_dagster.samples.words import any_of, digits, letters
from deepform_dagster.schema.table import Row
from deepform_dagster.values import monday_of

Table = tuple[dict[str, str], list[GridRow]]  # headings by column name, and rows

_WEEKDAYS = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su")
_MOST_GRID_DAYS = 14
_LAYOUTS = {
    "contract": ["lines", "lines", "lines", "week_rows", "week_rows", "weekly_grid"],
    "rep_order": ["weekly_grid", "daily_grid", "lines"],
    "invoice": ["aired"] * 6 + ["lines"],
}


def draw_schedule(sheet: Printer, document: SampleDocument) -> None:
    style = sheet.style
    layout = style.pick("schedule", _LAYOUTS.get(document.form, ["lines"]))
    headings, rows = _TABLES[layout](document, style)
    if document.struck_lines:
        headings, struck = _TABLES[layout](replace(document, lines=document.struck_lines), style)
        mark = {"number": style.pick("cancelled", ["CAN", "DEL", "Cxl"])}
        rows = [GridRow({**row.cells, **mark}) for row in struck]
    if document.kind != "other" and style.usually("totals row", 0.5):
        total = style.money(document.gross)
        cells = {"program": style.caption("totals_row"), "spots": str(document.spots)}
        rows.append(GridRow(cells | {"amount": total, "charge": total}, is_bold=True))
        sheet.values["gross_amount"] = document.gross
    draw_grid(sheet, headings, rows)


def _lines(document: SampleDocument, style: Style) -> Table:
    """Lists lines. One stays whole only where the table says how many spots each week has."""
    has_per_week = style.sometimes("column per_week", 0.5)
    lines = [
        part
        for line in document.lines
        for part in ([line] if has_per_week and _is_regular(line) else line.by_week())
    ]
    rows = [
        GridRow(_cells(document, style, line, number), [_item(week) for week in line.by_week()])
        for number, line in enumerate(lines, start=1)
    ]
    counts = ["per_week", *_optional(style, "weeks", 0.4)] if has_per_week else []
    return _line_headings(document, style, counts), rows


def _week_rows(document: SampleDocument, style: Style) -> Table:
    """Lists lines, each followed by a row for each of its weeks."""
    rows = []
    for number, line in enumerate(document.lines, start=1):
        rows.append(GridRow(_cells(document, style, line, number) | {"per_week": ""}))
        for week in line.by_week():
            cells = _cells(document, style, week, number)
            shown = {
                name: cells[name] for name in ("start", "end", "dates", "days", "per_week", "rate")
            }
            rows.append(GridRow(shown | {"number": style.cased("Week:")}, [_item(week)]))
    headings = _line_headings(document, style, ["per_week"])
    return {"number": style.wording("heading", "number")} | headings, rows


def _line_headings(document: SampleDocument, style: Style, counts: list[str]) -> dict[str, str]:
    dates = ["start", "end"] if style.usually("dates apart", 0.7) else ["dates"]
    what = ["program", "time"] if style.usually("program first", 0.5) else ["time", "program"]
    middle = [*dates, *what] if style.usually("dates first", 0.6) else [*what, *dates]
    price = ["spots", "rate"] if style.usually("spots first", 0.55) else ["rate", "spots"]
    days = style.pick("days", [["days"], ["days"], [f"{n}" for n in range(7)], []])
    names = [*_lead_columns(document, style), *middle, *days, "length", *counts, *price, "amount"]
    names += _optional(style, "type", 0.25) + _optional(style, "rating", _rating_share(document))
    return {
        name: _WEEKDAYS[int(name)] if name.isdigit() else style.wording("heading", name)
        for name in names
    }


def _weekly_grid(document: SampleDocument, style: Style) -> Table:
    def item(week: SampleLine) -> Row:
        monday = monday_of(week.air_dates[0])
        start, end = (
            max(monday, document.flight_from),
            min(monday + timedelta(6), document.flight_to),
        )
        return _item(week) | {"date_from": start, "date_to": end}

    return _calendar(document, style, monday_of, item)


def _daily_grid(document: SampleDocument, style: Style) -> Table:
    if (document.flight_to - document.flight_from).days >= _MOST_GRID_DAYS:
        return _weekly_grid(document, style)
    return _calendar(document, style, lambda day: day, _item)


def _calendar(
    document: SampleDocument,
    style: Style,
    column_of: Callable[[date], date],
    item: Callable[[SampleLine], Row],
) -> Table:
    length = (document.flight_to - document.flight_from).days + 1
    flight = {document.flight_from + timedelta(offset) for offset in range(length)}
    aired = {day for line in document.lines for day in line.air_dates}
    columns = sorted({column_of(day) for day in flight | aired})
    pattern = style.pick(
        "calendar heading", ["{0.month}/{0.day}", "{0.month}/{0.day}", "{0:%m/%d}"]
    )
    nothing = style.pick("no spots", ["0", "", "-"])
    rows = []
    for number, line in enumerate(document.lines, start=1):
        counts = Counter(map(column_of, line.air_dates))
        calendar = {str(day): str(counts[day] or nothing) for day in columns}
        cells = _cells(document, style, line, number) | calendar
        rows.append(GridRow(cells, [item(week) for week in line.by_week()]))
    before = [*_lead_columns(document, style), "days", "time", "program", "rate", "length"]
    after = ["spots", "amount", *_optional(style, "rating", _rating_share(document))]
    calendar_headings = {str(day): pattern.format(day) for day in columns}
    return _headings(style, before) | calendar_headings | _headings(style, after), rows


def _aired(document: SampleDocument, style: Style) -> Table:
    rng = document.random("aired")
    ad_id = letters(rng, 4) + digits(rng, 4, 6) + "H"
    has_remarks = style.sometimes("column remarks", 0.4)
    rows = []
    for number, line in enumerate(document.lines, start=1):
        for day in sorted(line.air_dates):
            spot = replace(line, air_dates=(day,))
            cells = _cells(document, style, spot, number) | {
                "days": _WEEKDAYS[day.weekday()],
                "air_date": style.day(day, is_in_table=True),
                "air_time": style.clock(line.hour, rng.randrange(60)),
                "ad_id": ad_id,
                "charge": style.money(line.rate),
            }
            if has_remarks and rng.random() < 0.06:
                missed = {"air_time": "", "ad_id": "", "charge": style.money(Decimal(0))}
                rows.append(GridRow(cells | missed | {"remarks": "Preempted"}))
                cells["remarks"] = "Makegood"
            rows.append(
                GridRow(cells, [_item(spot) | {"air_time": cells["air_time"], "ad_id": ad_id}])
            )
    when = [*_optional(style, "days", 0.5), "air_date", "air_time"]
    middle = [*when, "program"] if style.usually("dates first", 0.6) else ["program", *when]
    names = [*_lead_columns(document, style), *middle, "length", "ad_id", "charge"]
    headings = _headings(style, names + ["remarks"] * has_remarks)
    return headings | ({"days": style.cased("Day")} if "days" in headings else {}), rows


def _cells(document: SampleDocument, style: Style, line: SampleLine, number: int) -> dict[str, str]:
    start, end = min(line.air_dates), max(line.air_dates)
    weeks = line.by_week()
    per_weekday = Counter(day.weekday() for day in weeks[0].air_dates)
    weekdays = {day.weekday() for day in line.air_dates}
    marks_days = style.sometimes("X for days", 0.5)
    return {
        "number": str(number),
        "network": any_of(document.random(line.program), "cable_network")
        if not document.station
        else "",
        "program": style.cased(line.program),
        "time": f"{style.clock(line.hour)}-{style.clock(line.hour + 1)}",
        "days": "".join(name[0] if n in weekdays else "-" for n, name in enumerate(_WEEKDAYS)),
        **{
            str(n): "X" if marks_days else str(count)
            for n, count in per_weekday.items()
            if len(weeks) == 1 or _is_regular(line)
        },
        "start": style.day(start, is_in_table=True),
        "end": style.day(end, is_in_table=True),
        "dates": style.period(start, end, is_in_table=True),
        "length": style.pick("length", [":{}", "{}", "{}", "{}s"]).format(line.length_seconds),
        "per_week": str(len(weeks[0].air_dates)),
        "weeks": str(len(weeks)),
        "spots": str(len(line.air_dates)),
        "rate": style.money(line.rate),
        "amount": style.money(line.amount),
        "type": style.pick("spot type", ["NM", "P2", "Fixed"]),
        "rating": f"{line.hour / 7:.1f}",
    }


def _item(line: SampleLine) -> Row:
    return {
        "program": line.program,
        "date_from": min(line.air_dates),
        "date_to": max(line.air_dates),
        "spots": len(line.air_dates),
        "rate": line.rate,
        "amount": line.amount,
        "length_seconds": line.length_seconds,
    }


def _is_regular(line: SampleLine) -> bool:
    """Tells whether it has the same weekdays in each of an unbroken run of weeks."""
    weeks = line.by_week()
    span = (monday_of(max(line.air_dates)) - monday_of(min(line.air_dates))).days // 7 + 1
    patterns = {tuple(day.weekday() for day in week.air_dates) for week in weeks}
    return len(patterns) == 1 and span == len(weeks)


def _lead_columns(document: SampleDocument, style: Style) -> list[str]:
    number = ["number"] if style.usually("column number", 0.8) else []
    return number + (["network"] if document.station is None else [])


def _rating_share(document: SampleDocument) -> float:
    return 0.75 if document.form == "rep_order" else 0.15


def _optional(style: Style, name: str, chance: float) -> list[str]:
    return [name] if style.sometimes(f"column {name}", chance) else []


def _headings(style: Style, names: list[str]) -> dict[str, str]:
    return {name: style.wording("heading", name) for name in names}


_TABLES = {
    "lines": _lines,
    "week_rows": _week_rows,
    "weekly_grid": _weekly_grid,
    "daily_grid": _daily_grid,
    "aired": _aired,
}
