"""Which station or cable system each line is for, where one document covers several."""

import re
from bisect import bisect
from collections import Counter
from functools import cache

from rapidfuzz.distance import Levenshtein

from deepform_dagster.extraction.line_items.entries import ScheduleEntry
from deepform_dagster.reading.page import Page
from deepform_dagster.vocabulary import any_word

_LETTERS = r"[KW][A-Z]{2,3}"
_CALL_SIGN = re.compile(rf"\b(?:{_LETTERS}\+)*{_LETTERS}(?:-[AF]M)?(?![A-Za-z+])")
_SYSTEM_CODE = re.compile(r"(?<![\d/.,$-])\d{4}(?![\d/.,])|(?<=[A-Z]-)\d{4}(?!\d)")
# `KQKV-TV`, `Station: KXDX-FM`, `Zone: Dunlevy, PA (3998)` or `Summary for syscode 5557`.
_HEADING = re.compile(
    rf"(?P<alone>{_LETTERS}(?:-[AF]M|(?=-TV)))"
    rf"|(?i:{any_word('station')})\W+(?P<station>{_CALL_SIGN.pattern})"
    rf"|(?i:.*\bsys ?code\W+|{any_word('system')}\b.*\()(?P<system>\d{{4}})\b"
)
_MAY_HEAD = re.compile(rf"{_LETTERS}\b|\(?\d{{4}}\)?$")
_LOOKALIKES = str.maketrans("QDTJLY", "OOIIIV")


def stations_of(entries: list[ScheduleEntry], pages: list[Page]) -> list[str | None]:
    """Each entry's station: the one in its own column, else in the last heading above it.

    They are all None unless the entries are for several.
    """
    in_column = cache(_in_column)
    stations = [in_column(entry) or in_column(entry.line) for entry in entries]
    if not any(stations):
        headings = [heading for page in pages for heading in _headings(page)]
        places = [(entry.row.sheet.page.number, entry.row.box.y1, "") for entry in entries]
        above = [bisect(headings, place) for place in places]
        stations = [headings[count - 1][2] if count else None for count in above]
    if any(page.is_ocr for page in pages):
        stations = _without_misreadings(stations)
    return stations if len(set(stations) - {None}) > 1 else [None] * len(entries)


def _in_column(entry: ScheduleEntry) -> str | None:
    header = entry.header
    for role, pattern in (("station", _CALL_SIGN), ("system", _SYSTEM_CODE)):
        if header and role in header.roles:
            found = pattern.findall(" ".join(c.text for c in entry.row.cells if c.role == role))
            below = (
                c for row in entry.nearby[:2] for c in row.cells[:1] if header.is_under(c, role)
            )
            if found := found or pattern.findall(" ".join(cell.text for cell in below)):
                return str(found[-1])
    return None


def _headings(page: Page) -> list[tuple[int, float, str]]:
    """The page, height and station of each row that announces one."""
    headings = []
    for row in page.rows:
        words = [page.words[word] for word in row[:8]]
        if any(map(_MAY_HEAD.match, words)) and (match := _HEADING.match(" ".join(words))):
            station = match["alone"] or match["station"] or match["system"]
            headings.append((page.number, float(page.boxes[row[0], 1]), station))
    return headings


def _without_misreadings(stations: list[str | None]) -> list[str | None]:
    """Of spellings that OCR could confuse, the commonest stands for all."""
    counts = Counter(filter(None, stations))

    def meant(station: str) -> str:
        return next(other for other, _ in counts.most_common() if _may_be_misread(station, other))

    spellings = {station: meant(station) for station in counts}
    return [station and spellings[station] for station in stations]


def _may_be_misread(station: str, other: str) -> bool:
    """Radio stations and cable systems of one owner are often one character apart."""
    if station.isalpha() and Levenshtein.distance(station, other) <= 1:
        return True
    return station.translate(_LOOKALIKES) in other.translate(_LOOKALIKES)
