"""What the words in and around a row say became of its spots."""

import re
from datetime import date
from itertools import groupby
from operator import attrgetter

from deepform_dagster.extraction.line_items.entries import ScheduleEntry
from deepform_dagster.extraction.line_items.rows import PrintedRow

_MAKEGOOD = r"(?:m/?g|ma[kd]e[ -]?good)"
_NOT_RUN = re.compile(
    rf"\b(?:see ?{_MAKEGOOD}|credited|pre-?empt(?:ed)?|bumped|not aired|did not (?:air|run)|no run"
    r"|dnr|cancell?ed|deleted|voided)\b(?! (?:with|rate|card))"
    # Ads are called "Tax Credit" and "Missed Votes", so these count only with no other word.
    r"|^[^a-z\n]*(?:spot )?(?:credit|missed|void)(?: spots?| issued| due)?(?:[^a-z\n]*$| ?[-:])",
    re.IGNORECASE | re.MULTILINE,
)
# A quick first test, which every wording above passes.
_MAY_WITHDRAW = re.compile("see|credit|empt|bump|no[t ]|dnr|cancel|delet|void|miss")
_REPLACES = re.compile(rf"(?<!see )\b{_MAKEGOOD} ?(?:for|of)\b", re.IGNORECASE)
_NAMES = ("ad_id", "title")
_CANCELLED = re.compile(r"CAN|DEL|(?i:cxl|canc|cancell?ed|deleted|removed|void)")


def _remarks(entry: ScheduleEntry) -> str:
    """Gives its phrases, one to a line, less its program and ad title, which can say anything."""
    own = [c for c in entry.row.cells if c.kind == "word" and c.role not in _NAMES]
    phrases = groupby((cell for cell in own if cell not in entry.program), attrgetter("phrase"))
    texts = [" ".join([cell.text for cell in phrase]) for _, phrase in phrases]
    return "\n".join(texts + [row.text for row in entry.nearby if not _wraps_name(row, entry)])


def _wraps_name(row: PrintedRow, entry: ScheduleEntry) -> bool:
    """Tells whether the row is only the last word of the ad's title."""
    x0, cells = (
        row.sheet.x0[row.words[0]],
        entry.row.cells if row.text.lower() in ("credit", "missed") else [],
    )
    return any(cell.role in _NAMES and abs(cell.x0 - x0) < row.sheet.slack for cell in cells)


def is_withdrawn(entry: ScheduleEntry) -> bool:
    """Tells whether a remark says that the spot did not air. Its price is still printed."""
    if not any(_MAY_WITHDRAW.search(row.text.lower()) for row in (entry.row, *entry.nearby)):
        return False
    remarks = _remarks(entry)
    if _REPLACES.search(remarks):
        return bool(re.search(rf"see ?{_MAKEGOOD}|credited", remarks, re.IGNORECASE))
    return bool(_NOT_RUN.search(remarks))


def is_makegood(entry: ScheduleEntry) -> bool:
    return bool(_REPLACES.search(_remarks(entry)))


def missed_days(entry: ScheduleEntry) -> list[date]:
    """Gives the days that a makegood stands in for: `MG for 1.4 04/21`."""
    rows = [row for row in entry.nearby if _REPLACES.search(row.text)]
    return [cell.value for row in rows for cell in row.cells if cell.kind in ("day", "date")]


def is_cancelled(entry: ScheduleEntry) -> bool:
    """Tells whether a line is marked as cancelled, in its margin or status column."""
    cells = entry.row.cells if _CANCELLED.search(entry.row.text) else ()
    marks = (cell for cell in cells if cell.role not in _NAMES and cell not in entry.program)
    return any(_CANCELLED.fullmatch(cell.text) for cell in marks)
