"""The text of a schedule row: its program, time, length and Ad-ID."""

import re
from functools import lru_cache
from itertools import pairwise

from deepform_dagster.extraction.line_items.captions import role_of
from deepform_dagster.extraction.line_items.cells import ScheduleCell, seconds_of
from deepform_dagster.extraction.line_items.headers import Header

WEEK = re.compile(
    r"^(?:week|wk)(?!day|end\b)|\b(?:week|wk) (?:of|ending)\b|^w/[eo]\b", re.IGNORECASE
)
_SHORT_LENGTHS = (5, 10, 15, 20, 25, 45, 75)
_FIGURES = frozenset({"date", "money", "length", "mask"})
_AD_ID = re.compile(r"(?=.*\d)[A-Z][A-Z\d-]{5,}")
_HAS_WORD = re.compile(r"[A-Za-z]{3}")
_TIME_ROLES = ("slot", "air_time")


def joined(cells: list[ScheduleCell]) -> str:
    """Gives the text of cells, putting those that were cut from one word together again."""
    text, word = "", None
    for cell in cells:
        text += cell.text if cell.word == word else " " + cell.text
        word = cell.word
    return text.strip()


def _texts(cells: list[ScheduleCell]) -> list[list[ScheduleCell]]:
    """Gives the phrases, less their dates, money and lengths."""
    runs: list[list[ScheduleCell]] = []
    phrase = -1
    for cell in cells:
        if cell.kind in _FIGURES:
            phrase = -1
        elif cell.phrase == phrase:
            runs[-1].append(cell)
        else:
            runs.append([cell])
            phrase = cell.phrase
    return runs


@lru_cache(maxsize=256)
def _edges(header: Header, role: str) -> tuple[float, float]:
    """Gives the edges of a column, whose text may lie anywhere between its neighbors."""
    columns = header.columns
    index = next(i for i, column in enumerate(columns) if column.role == role)
    slack = header.line_height / 3
    left = columns[index - 1].x1 if index else 0.0
    left = min(left, columns[index].x0) - slack
    right = next((c.x0 for c in columns[index:] if c.role not in (role, "unknown")), 1e9) - slack
    return left, right


def column_text(cells: list[ScheduleCell], header: Header, role: str) -> list[ScheduleCell]:
    left, right = _edges(header, role)
    inside = [c for c in cells if c.x0 < right and (c.x0 > left or c.role == role)]
    runs = [run for run in _texts(inside) if run[-1].x1 > left]
    if role == "program" and len(runs) > 1 and runs[-1][-1].x1 < right:
        widest = max(after[0].x0 - run[-1].x1 for run, after in pairwise(runs))
        if widest < 2 * header.line_height:  # only wide spaces part them
            return [cell for run in runs for cell in run]
    return runs[0] if len(runs) == 1 else max([[], *runs], key=lambda run: _rank(run, role))


def _rank(run: list[ScheduleCell], role: str) -> tuple[bool, int]:
    return any(c.role == role for c in run), sum(len(c.text) for c in run if c.kind == "word")


def program_cells(cells: list[ScheduleCell], header: Header | None) -> list[ScheduleCell]:
    """Finds the program's name. On cable, a network is bought in place of a program."""
    for index, cell in enumerate(cells[:5]):  # `1.0 Contract Line Remarks: The View`
        if cell.text == "Remarks:":
            return cells[index + 1 :]
    for role in ("program", "network"):
        if header and role in header.roles:
            return column_text(cells, header, role)
    texts = _texts(cells)
    for run in texts:  # `6A- Wake Up Wisconsin`, in the column of times
        if len(run) > 1 and run[0].kind != "slot" and run[0].text[1:].endswith("-"):
            return run[1:]
        if run[0].role in ("station", "title"):  # in `Erie (WXYZ)Erie Today`, a remark runs on
            del run[: max((i + 1 for i, c in enumerate(run) if ")" in c.text), default=len(run))]
    names = filter(_may_be_name, filter(None, texts))
    return max(names, key=lambda run: (run[0].role == "slot", len(joined(run))), default=[])


def _may_be_name(run: list[ScheduleCell]) -> bool:
    """Tells whether these are words under no known caption, in remarks, or in place of a time."""
    first, last = run[0], run[-1]
    is_daypart = first.role == "slot" and last.role != "days" and all(c.kind != "slot" for c in run)
    if last.role not in ("", "unknown", "remark") and not is_daypart:
        return False
    is_time = first.text[0].isdigit() and (first.kind in ("time", "slot") or ":" in first.text)
    if is_time or _AD_ID.fullmatch(first.text):
        return False
    return any(_HAS_WORD.search(cell.text) and not role_of(cell.text) for cell in run)


def times_of(cells: list[ScheduleCell], header: Header | None) -> tuple[list[str], str | None]:
    """Gives the times that stand alone, as those aired do, and the time slot ordered."""
    times: list[ScheduleCell] = []
    slots: list[ScheduleCell] = []
    for index, cell in enumerate(cells):
        if cell.kind == "time" and not _ends_name(cells[index - 1], cell):
            times.append(cell)
        elif cell.kind == "slot":
            slots.append(cell)
    if len(slots) > 1:
        slots.sort(key=lambda cell: cell.role not in _TIME_ROLES)
    slot = slots[0].text if slots else None
    if not times:
        return [], slot
    if header and "air_time" in header.roles:
        first = next((cell.x0 for cell in times if cell.role in ("air_time", "date")), None)
        times = [c for c in times if (":" in c.text if first is None else c.x0 >= first)]
        times = [cell for cell in times if cell.role not in ("slot", "program")]
    elif len(times) == 2:
        return [], f"{times[0].text.rstrip('-')}-{times[1].text}"  # From and To
    if times and times[0].text.endswith("-"):
        return [], slot or times[0].text.rstrip("-")
    return [cell.text for cell in times if not cell.text.isalpha()], slot  # Noon can be a name


def _ends_name(before: ScheduleCell, time: ScheduleCell) -> bool:
    """Tells whether the time is the end of a name, as in `News at 10p`."""
    is_word = before.kind == "word" and before.text[-1] not in "-/)"
    return is_word and before.phrase == time.phrase and before.word < time.word


def length_of(cells: list[ScheduleCell]) -> int | None:
    seconds = None
    for cell in cells:
        if cell.kind == "length":
            return int(cell.value)
        if cell.role == "length" and cell.kind in ("number", "time") and cell.text[-1].isdigit():
            seconds = max(seconds or 0, seconds_of(cell.text))
    # Any other bare number is a misreading, such as 130 for `:30`.
    return seconds if seconds and (seconds in _SHORT_LENGTHS or seconds % 30 == 0) else None


def ad_id_of(cells: list[ScheduleCell], header: Header | None) -> str | None:
    if header and "ad_id" in header.roles:
        return joined(column_text(cells, header, "ad_id")) or None
    return next((cell.text for cell in cells if _AD_ID.fullmatch(cell.text)), None)
