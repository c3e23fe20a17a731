"""The name of the program that a row buys, with the rows that it wraps on to."""

import re
from itertools import takewhile

from deepform_dagster.extraction.line_items.cells import ScheduleCell
from deepform_dagster.extraction.line_items.entries import ScheduleEntry
from deepform_dagster.extraction.line_items.rows import PrintedRow
from deepform_dagster.extraction.line_items.wording import joined

ALIGNED = 2.0  # points by which the edges of one column's lines may differ
CUT_OFF = 6  # letters at the end of a name that the next column may overprint
_CAPTION = re.compile(
    r"(?:prog(?:ram(?:me)?)? ?:|.*line (?:comment|remark)s?\b ?:?) ?|program (?=(?-i:[A-Z]{2}))",
    re.IGNORECASE,
)
_BOILERPLATE = re.compile(r".*\bTHRU [A-Z]{1,2}\b ?")  # COMMENTS APPLY TO SUB LINES A THRU A


def program_of(entry: ScheduleEntry) -> str | None:
    name = _wrapped(entry) if entry.program else _named_below(entry)
    if caption := _CAPTION.match(name):
        name = name[caption.end() :]
    return _BOILERPLATE.sub("", name) or None


def _wrapped(entry: ScheduleEntry) -> str:
    """The program with the text above and below it. A line with room to spare does not wrap."""
    program, header = entry.program, entry.header
    if not entry.nearby or header is None:
        return joined(program)
    end = program[-1].x1 - ALIGNED
    edges = [*(c.x0 for c in header.columns), *(c.x0 for c in entry.row.cells if c.kind != "word")]
    edges += [c.x0 for c in entry.row.cells if c.phrase > program[-1].phrase]
    edge = min((x0 for x0 in edges if x0 > end), default=entry.row.sheet.page.width)
    lines, room = [program], edge - 1.5 * header.line_height
    for row in entry.nearby:
        more = _in_column(row, entry, edge)
        if not more or row.says_total:
            continue
        if row.middle < entry.row.middle:
            lines.insert(0, more)
        elif _is_printed_again(joined(program), joined(more)):
            return max(joined(more), joined(program), key=len)
        elif (
            lines[0] is not program
            or program[0].role == "remark"
            or (lines[-1][-1].x1 + more[0].x1 - more[0].x0 > room)
        ):
            room = min(room, lines[-1][-1].x1)
            lines.append(more)
        else:
            break
    return " ".join(map(joined, lines))


def _is_printed_again(name: str, below: str) -> bool:
    """The row below can repeat the name, in full where its column cuts it off."""
    name, below = name.casefold(), below.casefold()
    return name.startswith(below) or below.startswith(name[: max(len(name) - CUT_OFF, CUT_OFF)])


def _in_column(row: PrintedRow, entry: ScheduleEntry, edge: float) -> list[ScheduleCell]:
    """The text, if any, that starts where the program does and stays in its column."""
    first = entry.program[0]
    starts = [c.x0 for c in entry.row.cells if c is first or c.word == first.phrase]
    aligned = (c for c in row.cells if any(abs(c.x0 - x0) < ALIGNED for x0 in starts))
    start = next((cell for cell in aligned if cell.word == cell.phrase), None)
    if start is None or start.kind == "slot" or start.text.startswith("(Program"):
        return []
    cells = [start] + [cell for cell in row.cells if start.x0 < cell.x0 < edge]
    return cells if cells[-1].x1 < edge + ALIGNED else []


def _named_below(entry: ScheduleEntry) -> str:
    """An order with no program on its rows can name each one under its line."""
    if entry.header is None or entry.air_times:
        return ""
    below = next((row for row in entry.nearby if row.middle > entry.row.middle), None)
    if below is None or not below.cells or below.has_money or below.says_total:
        return ""
    if _CAPTION.match(below.text):
        return below.text
    name = list(takewhile(lambda cell: cell.phrase == below.cells[0].phrase, below.cells))
    column = entry.header.nearest(name[0])[0]
    words = (cell for cell in entry.row.cells if cell.kind == "word" and cell.text != "-")
    is_wrapped_text = any(cell.x0 < name[-1].x1 and name[0].x0 < cell.x1 for cell in words)
    is_other_text = is_wrapped_text or column.role == "station" or ":" in joined(name)
    return "" if is_other_text or name[0].kind == "slot" else joined(name)
