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
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

from deepform_dagster.samples.captioned import CaptionedValue, draw_above, draw_running
from deepform_dagster.samples.content import SampleDocument
from deepform_dagster.samples.facts import Facts
from deepform_dagster.samples.letterhead import draw_signatures, stamp_page_numbers
from deepform_dagster.samples.printer import Printer
from deepform_dagster.samples.schedule import draw_schedule
from deepform_dagster.samples.system_tables import TABLES
from deepform_dagster.samples.words import word_lists
from deepform_dagster.values import Value

_CHOICE = re.compile(r"\[([^\]]*)\]")
_PLACE = re.compile(r"(\d+)([cgls]?)")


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
    _complete_labels(sheet.values)


def _complete_labels(values: dict[str, Value | None]) -> None:
    if values["invoice_num"] and values["contract_num"] is None:
        values["contract_num"] = re.sub(r"-\w{1,3}$", "", str(values["invoice_num"]))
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
            for caption, text in facts.items(items)
        ]
        can_shuffle = manner != "s" and all(caption for caption, _ in filled)
        if can_shuffle and sheet.style.sometimes("shuffled", 0.2):
            filled.sort(key=lambda item: sheet.style.place(re.sub(r"Start|End", "", str(item[0]))))
        if can_shuffle and not manner and sheet.style.sometimes("rearranged", 0.15):
            manner = sheet.style.pick("new arrangement", "ggl")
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
    gap = sheet.size * style.pick("tab", [1, 1, 2, 3])
    tab = min((widest + gap) * size / sheet.size, width * 0.6)
    alignment = style.pick("caption alignment", ["tabbed", "tabbed", "right", "close"])
    for caption, text in items:
        own_size = size * (style.pick("title size", [1.6, 1.2, 2]) if text[:1] == "!" else 1)
        x = left
        if caption:
            own = sheet.measure(caption + colon, size) + size * 0.4
            indent = max(tab - own, 0) if alignment == "right" else 0
            sheet.text(left + indent, sheet.y, caption + colon, size=size, bold=True)
            x += own if alignment == "close" else max(tab, own)
        room = sheet.width / 2 if manner == "c" else max(left + width - x, size * 6)
        parts = text.lstrip("!~").split("\n")
        for line in (line for part in parts for line in sheet.wrap(part, room, own_size)):
            if manner == "s":
                sheet.text(left + min(width, tab + 80), sheet.y, line, size=size, align="right")
            else:
                sheet.text(x, sheet.y, line, size=own_size, align="center" if manner else "left")
            sheet.y += own_size * style.pick("line spacing", [1.2, 1.2, 1.1, 1.4, 1.6])
        if caption or style.sometimes("airy", 0.3):
            sheet.y += sheet.leading - sheet.size * 1.2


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


_PARTS: dict[str, Callable[[Printer, Facts, str], None]] = {
    **TABLES,
    "schedule": lambda sheet, facts, _: draw_schedule(sheet, facts.document),
    "terms": _draw_terms,
    "sign": lambda sheet, _, items: draw_signatures(sheet, items.split(" | ")),
    "page": lambda sheet, *_: sheet.new_page(),
    "cover": _end_cover,
    "foot": _go_to_foot,
}
