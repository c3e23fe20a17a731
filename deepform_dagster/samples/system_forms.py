"""Draws documents in the manner of particular traffic systems, from the sketches in `systems/`.

A sketch opens with `= name | form | service | traits`. Each further line is a panel: its place
across the page in percent, then its items, top to bottom, parted by `|`. Panels stand side by
side until an empty line. After the place, `c` centers a panel, `g` puts captions over values,
`l` runs them along the line, and `s` sets them as sums.

An item is `caption = text` or a bare text, with `{blanks}` that `facts` fills and `[one;other]`
choices that the style makes. `~` is an empty line. Before an item, `!` makes it large, `?` leaves
it out of some styles, and `&` leaves it out of direct buys. A line that starts with `@` is a
table, with a column for each item, or another of the parts in `_PARTS`.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from itertools import groupby
from pathlib import Path

from deepform_dagster.samples.captioned import CaptionedValue, draw_above, draw_running
from deepform_dagster.samples.content import SampleDocument
from deepform_dagster.samples.facts import Facts
from deepform_dagster.samples.grid import GridRow, draw_grid
from deepform_dagster.samples.history import broadcast_month, lines_between
from deepform_dagster.samples.letterhead import draw_signatures, stamp_page_numbers
from deepform_dagster.samples.printer import Printer
from deepform_dagster.samples.schedule import draw_schedule
from deepform_dagster.samples.style import MONTHS
from deepform_dagster.samples.words import word_lists
from deepform_dagster.values import monday_of

_CHOICE = re.compile(r"\[([^\]]*)\]")
_PLACE = re.compile(r"(\d+)([cgls]?)")
_REWORDED = ("advertiser", "agency", "station", "order", "invoice", "flight", "gross", "net")


@dataclass(frozen=True)
class System:
    name: str
    form: str
    service: str  # tv, radio, cable, network, or any: tv or radio
    traits: tuple[str, ...]  # several (stations), rep (takes a commission), net (rates)
    lines: tuple[str, ...]


@cache
def systems() -> dict[str, System]:
    found = {}
    for path in sorted((Path(__file__).parent / "systems").glob("*.txt")):
        for sketch in re.split(r"(?m)^= ", path.read_text(encoding="utf-8"))[1:]:
            heading, *lines = sketch.strip().splitlines()
            name, form, service, *traits = heading.split(" | ")
            found[name] = System(name, form, service, tuple(" ".join(traits).split()), tuple(lines))
    return found


def draw_system_form(sheet: Printer, document: SampleDocument) -> None:
    """Draws the document as the system that the style names."""
    system, style = systems()[sheet.style.fixed["system"]], sheet.style
    sheet.size = min(sheet.size, sheet.width / 72)
    facts = Facts(document, style, sheet.values)
    lines = [
        _CHOICE.sub(lambda choice: style.pick(choice[1], choice[1].split(";")), line)
        for line in system.lines
    ]
    header = lines[: next(index for index, line in enumerate(lines) if line.startswith("@"))]
    _draw_lines(sheet, facts, header)
    if sheet.y < sheet.bottom / 2 and style.usually("repeat header", 0.7):
        repeated = header if style.usually("repeat all", 0.6) else header[:2]
        sheet.continuation = lambda: _draw_lines(sheet, facts, repeated)
    body = lines[len(header) :]
    if body[0].startswith("@lines") and style.sometimes("more weeks", 0.25):
        body = [body[0].partition(" | +")[0], "@page", *body]  # as when the weeks need two pages
    _draw_lines(sheet, facts, body)
    stamp_page_numbers(sheet)
    _complete_labels(sheet, document)


def _complete_labels(sheet: Printer, document: SampleDocument) -> None:
    values = sheet.values
    if document.invoice_num and values["contract_num"] is None:
        values["contract_num"] = re.sub(r"-\w{1,3}$", "", document.invoice_num)
    if None in (values["flight_from"], values["flight_to"]):
        values["flight_from"] = values["flight_from"] or values["billing_from"]
        values["flight_to"] = values["flight_to"] or values["billing_to"]


def _draw_lines(sheet: Printer, facts: Facts, lines: list[str]) -> None:
    for is_panel, run in groupby(lines, lambda line: line[:1].isdigit()):
        if is_panel:
            _draw_band(sheet, facts, [line.split(" ", 1) for line in run])
            continue
        for line in filter(None, run):
            part, _, items = line[1:].partition(" ")
            _PARTS[part](sheet, facts, items)


def _items(facts: Facts, items: str) -> Iterator[tuple[str | None, str]]:
    """Gives the caption, if there is one, and the unfilled text of each item that is printed."""
    style = facts.style
    for item in items.split(" | "):
        is_left_out = item[0] == "?" and style.sometimes(item, 0.45)
        if is_left_out or (item[0] == "&" and not facts.whole.agency):
            continue
        caption, equals, text = f"{item.lstrip('?&')} ".partition(" = ")
        blank = text.strip("{} ")
        is_reworded = style.sometimes("reworded", 0.4) and style.sometimes(f"new {caption}", 0.5)
        if is_reworded and blank in _REWORDED and not facts.row:
            caption = style.caption(blank)
        yield (style.cased(caption), text.strip()) if equals else (None, caption.strip())


def _draw_band(sheet: Printer, facts: Facts, panels: list[list[str]]) -> None:
    places = [_PLACE.fullmatch(place) for place, _ in panels]
    lefts = [sheet.left + sheet.width * int(place[1]) / 100 for place in places if place]
    manners = [place[2] for place in places if place]
    widths = [
        right - left - 6 for left, right in zip(lefts, [*lefts[1:], sheet.right + 6], strict=True)
    ]
    if "c" not in manners and sheet.style.sometimes("mirrored", 0.2):
        lefts = [sheet.left + sheet.right - x - w for x, w in zip(lefts, widths, strict=True)]
    sheet.make_room(sheet.leading * max(items.count("|") + 3 for _, items in panels))
    top = bottom = sheet.y
    for (_, items), left, width, manner in zip(panels, lefts, widths, manners, strict=True):
        sheet.y = top
        filled = [
            (caption, text.replace("\\n", "\n").format_map(facts))
            for caption, text in _items(facts, items)
        ]
        if (
            all(caption for caption, _ in filled)
            and manner != "s"
            and sheet.style.sometimes("shuffled", 0.2)
        ):
            filled.sort(key=lambda item: sheet.style.place(re.sub(r"Start|End", "", str(item[0]))))
        if manner in ("g", "l"):
            values = [CaptionedValue(caption or "", text, wraps=True) for caption, text in filled]
            (draw_above if manner == "g" else draw_running)(sheet, values, left, left + width)
        else:
            _draw_panel(sheet, filled, left, width, manner)
        bottom = max(bottom, sheet.y)
    sheet.y = bottom + sheet.leading * sheet.style.pick("band gap", [0.8, 0.3, 1.5])


def _draw_panel(
    sheet: Printer, items: list[tuple[str | None, str]], left: float, width: float, manner: str
) -> None:
    style = sheet.style
    colon = style.pick("panel colon", [":", ":", ""])
    widest = max([sheet.measure(caption + colon) for caption, _ in items if caption], default=1)
    size = sheet.size * min(1, max(0.52 * width / widest, 0.75))
    tab = min(
        (widest + sheet.size * style.pick("tab", [1, 1, 2, 3])) * size / sheet.size, width * 0.6
    )
    alignment = style.pick("caption alignment", ["tabbed", "tabbed", "right", "close"])
    for caption, text in items:
        x, own_size = (
            left,
            size * (style.pick("title size", [1.6, 1.2, 2]) if text[:1] == "!" else 1),
        )
        if caption:
            own = sheet.measure(caption + colon, size) + size * 0.4
            indent = max(tab - own, 0) if alignment == "right" else 0
            sheet.text(left + indent, sheet.y, caption + colon, size=size, bold=True)
            x += own if alignment == "close" else max(tab, own)
        room = sheet.width / 2 if manner == "c" else max(left + width - x, size * 6)
        for line in sheet.wrap(text.lstrip("!~"), room, own_size):
            if manner == "s":
                sheet.text(left + min(width, tab + 80), sheet.y, line, size=size, align="right")
            else:
                sheet.text(x, sheet.y, line, size=own_size, align="center" if manner else "left")
            sheet.y += own_size * style.pick("line spacing", [1.2, 1.2, 1.1, 1.4, 1.6])
        sheet.y += (sheet.leading - sheet.size * 1.2) * bool(
            caption or style.sometimes("airy", 0.3)
        )


def _table(parts_of: Callable[[Facts], list[Facts]]) -> Callable[[Printer, Facts, str], None]:
    """Makes the drawing of a table with a row for each part. An item `+Total` adds their sum."""

    def draw(sheet: Printer, facts: Facts, items: str) -> None:
        parts, (items, plus, total) = parts_of(facts), items.partition(" | +")
        mondays = sorted({monday_of(d) for line in facts.document.lines for d in line.air_dates})
        columns: dict[str, tuple[str, str]] = {}
        for index, (heading, text) in enumerate(_items(parts[0], items)):
            if heading is None:  # {weeks}
                columns |= {str(day): (f"{day.month}/{day.day}", "") for day in mondays}
            else:
                is_money = text in ("{gross}", "{net}", "{due}", "{rate}", "{charges}")
                columns[f"amount {index}" if is_money else f"text {index}"] = heading, text
        rows = []
        for part in parts:
            days = [str(monday_of(day)) for line in part.document.lines for day in line.air_dates]
            cells = {name: text.format_map(part) for name, (_, text) in columns.items()}
            rows.append(
                GridRow(cells | {day: str(days.count(day)) for day in days if day in cells})
            )
        if plus:
            summed = re.compile(r"\{(gross|net|due|spots|charges|dropped|\w*commission|zero)\}")
            cells = {n: t.format_map(facts) for n, (_, t) in columns.items() if summed.match(t)}
            label = total or facts["flight"]
            rows.append(GridRow({next(iter(columns)): label} | cells, is_bold=True))
        share = 1.0 if len(columns) > 5 else 0.6
        draw_grid(
            sheet, {name: heading for name, (heading, _) in columns.items()}, rows, share=share
        )

    return draw


def _by_line(facts: Facts) -> list[Facts]:
    stations = (facts.document.station or "").split("+")
    return [
        facts.part(
            row,
            lines=(line,),
            station=stations[(row - 1) * len(stations) // len(facts.document.lines)],
        )
        for row, line in enumerate(facts.document.lines, start=1)
    ]


def _by_spot(facts: Facts) -> list[Facts]:
    return [
        facts.part(
            part.row, lines=(replace(line, air_dates=(day,)),), station=part.document.station
        )
        for part in _by_line(facts)
        for line in part.document.lines
        for day in line.air_dates
    ]


def _by_station(facts: Facts) -> list[Facts]:
    groups = groupby(_by_line(facts), lambda part: part.document.station)
    return [
        facts.part(row, lines=tuple(part.document.lines[0] for part in parts), station=station)
        for row, (station, parts) in enumerate(groups, start=1)
    ]


def _by_period(period_of: Callable[[date], tuple[date, date]]) -> Callable[[Facts], list[Facts]]:
    def parts(facts: Facts) -> list[Facts]:
        periods = {period_of(day) for line in facts.document.lines for day in line.air_dates}
        return [
            facts.part(row, lines=lines_between(facts.document, *period))
            for row, period in enumerate(sorted(periods), start=1)
        ]

    return parts


def _draw_year(sheet: Printer, facts: Facts, _: str) -> None:
    """Draws the gross of each of the twelve months, most of them zero."""
    sums = {part.document.flight_to.month: part["gross"] for part in _MONTHS(facts)}
    cells = {name: sums.get(number, facts["zero"]) for number, name in enumerate(MONTHS, start=1)}
    headings = {"year": str(facts.document.flight_to.year)} | {name: name[:3] for name in MONTHS}
    draw_grid(sheet, headings, [GridRow(cells | {"year": "Gross:"})])


def _draw_terms(sheet: Printer, facts: Facts, _: str) -> None:
    terms = sorted(word_lists("sentences")["terms"], key=sheet.style.place)
    if is_own_page := sheet.style.sometimes("terms page", 0.4):
        sheet.continuation = None
        sheet.new_page()
    sheet.paragraph(" ".join(terms * 3 if is_own_page else terms[:3]), sheet.size * 0.85)


def _end_cover(sheet: Printer, facts: Facts, _: str) -> None:
    sheet.continuation = None
    sheet.new_page()


def _go_to_foot(sheet: Printer, facts: Facts, _: str) -> None:
    sheet.y = max(sheet.y, sheet.bottom - sheet.leading * 5)


_MONTHS = _by_period(broadcast_month)
_PARTS: dict[str, Callable[[Printer, Facts, str], None]] = {
    "lines": _table(_by_line),
    "spots": _table(_by_spot),
    "stations": _table(_by_station),
    "months": _table(_MONTHS),
    "weeks": _table(_by_period(lambda day: (monday_of(day), monday_of(day) + timedelta(6)))),
    "year": _draw_year,
    "schedule": lambda sheet, facts, _: draw_schedule(sheet, facts.document),
    "terms": _draw_terms,
    "sign": lambda sheet, _, items: draw_signatures(sheet, items.split(" | ")),
    "page": lambda sheet, *_: sheet.new_page(),
    "cover": _end_cover,
    "foot": _go_to_foot,
}
