"""The name of the program that a row buys, with the rows that it wraps on to."""

import re
from functools import lru_cache
from itertools import takewhile

from deepform_dagster.extraction.line_items.entries import ScheduleEntry
from deepform_dagster.extraction.line_items.rows import PrintedRow
from deepform_dagster.extraction.line_items.wording import joined

CUT_OFF = 6  # letters at the end of a name that the next column may overprint
_CAPTION = re.compile(
    r"(?:prog(?:ram(?:me)?)? ?:|.*line (?:comment|remark)s?\b ?:?) ?|program (?=(?-i:[A-Z]{2}))",
    re.IGNORECASE,
)
_STATION = re.compile(r"[KW][A-Z]{2,3}-(?:[AF]M|TV)$")
_BOILERPLATE = re.compile(r".*\bTHRU [A-Z]{1,2}\b ?")  # COMMENTS APPLY TO SUB LINES A THRU A


@lru_cache(maxsize=4)  # a line's weeks or spots come one after another
def program_of(entry: ScheduleEntry) -> str | None:
    name = _wrapped(entry) if entry.program else _named_below(entry)
    if caption := _CAPTION.match(name):
        name = name[caption.end() :]
    return _BOILERPLATE.sub("", name) or None


def _wrapped(entry: ScheduleEntry) -> str:
    """Joins the program to the text above and below it, unless it had room to spare."""
    program, header = entry.program, entry.header
    starts = (program[0].x0, entry.row.sheet.x0[program[0].phrase])
    slack = entry.row.sheet.slack
    aligned = [(row, word) for row in entry.nearby if (word := _word_at(row, starts)) is not None]
    if not aligned or header is None:
        return joined(program)
    later = (c for c in entry.row.cells if c.kind != "word" or c.phrase > program[-1].phrase)
    edges = [*(column.x0 for column in header.columns), *(cell.x0 for cell in later)]
    edge = min(
        (x0 for x0 in edges if x0 > program[-1].x1 - slack), default=entry.row.sheet.page.width
    )
    lines, room = [program], edge - 1.5 * header.line_height
    is_centered = len(aligned) > 1 and aligned[0][0].middle < entry.row.middle
    for row, word in aligned:
        more = [c for c in row.cells if c.word >= word and starts[1] - slack < c.x0 < edge]
        if not more or more[-1].x1 > edge + slack or more[0].kind == "slot" or row.says_total:
            continue
        is_above = row.middle < entry.row.middle
        if not is_above and _is_printed_again(joined(program), joined(more)):
            return max(joined(more), joined(program), key=len)
        before, after = (more, program) if is_above else (lines[-1], more)
        is_full = before[-1].x1 + after[0].x1 - after[0].x0 > room or program[0].role == "remark"
        if not (is_full or is_centered) or _CAPTION.match(joined(more).lstrip("(")):
            break
        room = min(room, before[-1].x1)
        lines.insert(0 if is_above else len(lines), more)
    return " ".join(map(joined, lines))


def _is_printed_again(name: str, below: str) -> bool:
    """Tells whether the row below repeats the name, as it does of one that is cut off."""
    name, below = name.casefold(), below.casefold()
    return name.startswith(below) or below.startswith(name[: max(len(name) - CUT_OFF, CUT_OFF)])


def _word_at(row: PrintedRow, starts: tuple[float, float]) -> int | None:
    """Gives the first word of the row's phrase that starts at one of these places."""
    x0, firsts = row.sheet.x0, filter(row.sheet.phrase_end.__contains__, row.words)
    return next((w for w in firsts if any(abs(x0[w] - x) < row.sheet.slack for x in starts)), None)


def _named_below(entry: ScheduleEntry) -> str:
    """Gives the name under a line, where an order has no programs on its rows."""
    if entry.header is None or entry.air_times:
        return ""
    below = next((row for row in entry.nearby if row.middle > entry.row.middle), None)
    if below is None or not below.cells or below.has_money or below.says_total:
        return ""
    if _CAPTION.match(below.text):
        return below.text
    name = list(takewhile(lambda cell: cell.phrase == below.cells[0].phrase, below.cells))
    column = entry.header.nearest(name[0])
    words = (cell for cell in entry.row.cells if cell.kind == "word" and cell.text != "-")
    is_wrapped_text = any(cell.x0 < name[-1].x1 and name[0].x0 < cell.x1 for cell in words)
    is_other_text = is_wrapped_text or column.role == "station" or ":" in joined(name)
    is_other_text |= bool(_STATION.match(name[0].text))  # which heads the next lines
    return "" if is_other_text or name[0].kind == "slot" else joined(name)
