"""Which station or cable system each line is for, where one document covers several."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache

from rapidfuzz.distance import Levenshtein

from deepform_dagster.extraction.line_items.charges import Charge
from deepform_dagster.extraction.line_items.entries import ScheduleEntry
from deepform_dagster.misreadings import alike_capitals
from deepform_dagster.reading.page import Page
from deepform_dagster.values import find_amounts
from deepform_dagster.vocabulary import any_word

Stations = list[str | None]  # one for each charge
Place = tuple[int, float]  # a page's number, and a height on it

_LETTERS = r"[KW][A-Z]{2,3}"
_CALL_SIGN = re.compile(rf"\b(?:{_LETTERS}\+)*{_LETTERS}(?:-[AF]M)?(?![A-Za-z+])")
_SYSTEM_CODE = re.compile(r"(?:(?<![\d/.,$-])|(?<=[A-Za-z][-/]))(?!20[0-3]\d)\d{4}(?![\d/.,])")
_SYSTEM = re.compile(rf"\b(?:{any_word('system')}|sys code|cable\b)", re.IGNORECASE)
# `KQKV-TV`, `Station: KXDX-FM`, `Zone: Dunlevy, PA (3998)` or `Summary for syscode 5557`.
_HEADING = re.compile(
    rf"({_LETTERS}(?:-[AF]M|(?=-TV)))(?!.*\d\.\d\d)"
    rf"|(?i:{any_word('station')})\W+({_CALL_SIGN.pattern})"
    rf"|(?i:.*\bsys ?code\W+|{any_word('system')}\b.*\()(\d{{4}})\b(?!,)"
)
_CABLE_HEADING = re.compile(rf"{_HEADING.pattern}|[^:$]+ \((\d{{4}})\)$")
_may_name = lru_cache(65536)(re.compile(rf"\(?(?:{_LETTERS}|\d{{4}})\b(?![/.,])").match)


def stations_of(charges: list[Charge], pages: list[Page]) -> Stations:
    """Finds each one's station by column, subtotal or heading. All are None if there is one."""
    in_column = cache(_in_column)
    stations = [in_column(each.entry) or in_column(each.entry.line) for each in charges]
    if not any(stations) and len(charges) > 1:
        taken = {_place(entry) for each in charges for entry in (each.entry, each.entry.line)}
        rows = [row for row in _rows_with_stations(pages) if row[0] not in taken]
        is_cable = bool(rows) and any(_SYSTEM.search(" ".join(page.words)) for page in pages)
        if summed := _by_subtotals(charges, rows, is_cable):
            return summed  # their sums show that they are different stations, however alike
        stations = _by_headings(charges, rows, is_cable)
    if any(page.is_ocr for page in pages):
        stations = _without_misreadings(stations)
    return stations if len(set(stations) - {None}) > 1 else [None] * len(charges)


def _in_column(entry: ScheduleEntry) -> str | None:
    header = entry.header
    for role, pattern in (("station", _CALL_SIGN), ("system", _SYSTEM_CODE)):
        if header and role in header.roles:
            found = pattern.findall(" ".join(c.text for c in entry.row.cells if c.role == role))
            below = (c for r in entry.nearby[:2] for c in r.cells[:1] if header.is_under(c, role))
            if found := found or pattern.findall(" ".join(cell.text for cell in below)):
                return str(found[-1])
    return None


def _rows_with_stations(pages: list[Page]) -> Iterator[tuple[Place, str]]:
    for page in pages:
        named = {index for index, word in enumerate(page.words) if _may_name(word)}
        for row in page.rows:
            if not named.isdisjoint(row[:8]):
                place = page.number, float(page.boxes[row[0], 1])
                yield place, " ".join(page.words[word] for word in row)


def _by_subtotals(charges: list[Charge], rows: list[tuple[Place, str]], is_cable: bool) -> Stations:
    """Parts the lines into runs that add up to each station's subtotal in turn, if they all do."""
    subtotals: dict[str, set[Decimal]] = defaultdict(set)
    for _, text in rows:
        if named := _CALL_SIGN.search(text) or (is_cable and _SYSTEM_CODE.search(text)):
            for amount, _, _ in find_amounts(text):
                subtotals[named[0]].add(amount)
    stations: Stations = []
    total = Decimal(0)
    for count, charge in enumerate(charges, 1):
        total += charge.amount
        if total and total in subtotals.get(station := next(iter(subtotals), ""), ()):
            stations += [station] * (count - len(stations))
            total = Decimal(0)
            del subtotals[station]
    return stations if len(stations) == len(charges) and len(set(stations)) > 1 else []


def _by_headings(charges: list[Charge], rows: list[tuple[Place, str]], is_cable: bool) -> Stations:
    pattern = _CABLE_HEADING if is_cable else _HEADING
    headings = {place: match for place, text in rows if (match := pattern.match(text))}
    stations = [None, *("".join(match.groups("")) for match in headings.values())]
    places = list(headings)
    return [stations[bisect(places, _place(charge.entry))] for charge in charges]


def _place(entry: ScheduleEntry) -> Place:
    return entry.row.sheet.page.number, entry.row.sheet.y0[entry.row.words[0]]


def _without_misreadings(stations: Stations) -> Stations:
    """Replaces spellings that OCR could confuse with the commonest of them."""
    meant: dict[str, str] = {}
    for spelling, _ in Counter(filter(None, stations)).most_common():
        alike = (meant[other] for other in meant if _may_be_misread(spelling, other))
        meant[spelling] = next(alike, spelling)
    return [station and meant[station] for station in stations]


def _may_be_misread(station: str, other: str) -> bool:
    """Tells whether OCR could confuse them. Sister radio stations often differ by one letter."""
    if station.isalpha() and Levenshtein.distance(station, other) <= 1:
        return True
    return alike_capitals(station) in alike_capitals(other)
