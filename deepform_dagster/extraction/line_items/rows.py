"""A page as printed rows of phrases, which are cut into cells only where they may matter."""

import re
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

from deepform_dagster.extraction.line_items.captions import MONEY_ROLES, role_of, word_parts
from deepform_dagster.extraction.line_items.cells import ScheduleCell, cut
from deepform_dagster.reading.page import Box, Page

PROSE_WORDS = 18  # in one phrase; no table has so many without a gap
# A word's traits are powers of this, so that one sum counts each trait over a row.
_BASE = 1 << 8
_CAPTION, _FIGURE = 1, _BASE
_MONEY, _TOTAL, _PRICE, _TIME, _DATE = _BASE**2, _BASE**3, _BASE**4, _BASE**5, _BASE**6
_HAS_DIGIT = re.compile(r"\d")
_DATE_HEADING = re.compile(
    r"(?:week|wk|flight \w)\b|\d+/|(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"
    r"|(?:(?:air|run|flight) )?dates?:",
    re.IGNORECASE,
)
_WEEK_LIST = re.compile(r"(\d+) (?:wk|week)s? \(", re.IGNORECASE)
_SAYS_TOTAL = re.compile(r"[|\[]?(?:(?:sub-?)?totals?|commission|balance):?", re.IGNORECASE)
_HAS_MONEY = re.compile(r"\$.?\d|\d[.,]\d\d")
_MAY_BE_TIME = re.compile(r':\d|\d(?:[apnmxsAPNMXS"]|\d{3}-\d{4})')
_MAY_BE_DATE = re.compile(r"[-/]\w|\.\d+\.|[A-Za-z]{3}")
_AFTER_TIMES = {"a", "p", "am", "pm", "a.m.", "p.m.", "noon", "mid", "midnight", "sec", "seconds"}
_DATES_ALONE = (["date"], ["date", "date"])
_PRICED = {"net", *MONEY_ROLES}


@lru_cache(maxsize=65536)
def _traits(word: str) -> int:
    if _HAS_DIGIT.search(word):
        traits = _FIGURE + _MONEY * bool(_HAS_MONEY.search(word))
        traits += _TIME * bool(_MAY_BE_TIME.search(word))
        return traits + _DATE * bool(_MAY_BE_DATE.search(word))
    is_plain = word.isalpha() and word[1:] in (word[1:].lower(), word.upper()[1:])
    parts = {word.lower()} if is_plain else {word, *word.split("/"), *word_parts(word)}
    roles = set(map(role_of, parts))
    traits = _CAPTION * (word in ":|" or any(roles)) + _PRICE * (not roles.isdisjoint(_PRICED))
    traits += _DATE * ("month" in roles) + _TIME * (word.lower() in _AFTER_TIMES)
    return traits + _TOTAL * bool(_SAYS_TOTAL.fullmatch(word))


class SchedulePage:
    """A page's geometry as views, which are quicker than arrays to read one by one."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.slack = page.line_height / 4  # by which the edges of one column's lines may differ
        self.x0, self.y0, self.x1, self.y1 = (edge.data for edge in page.boxes.T)
        starts = page.phrase_starts.tolist()
        self.phrase_end = dict(zip(starts, [*starts[1:], len(page.words)], strict=True))

    def row(self, words: list[int]) -> "PrintedRow":
        is_prose = self.phrase_end.get(words[0], 0) - words[0] > PROSE_WORDS
        traits = 0 if is_prose else sum(map(_traits, map(self.page.words.__getitem__, words)))
        has_money = traits % _TOTAL >= _MONEY
        return PrintedRow(self, words, traits, traits % _BASE, traits // _BASE % _BASE, has_money)


@dataclass(eq=False, slots=True)
class PrintedRow:
    sheet: SchedulePage
    words: list[int]
    traits: int
    caption_count: int
    figure_count: int
    has_money: bool
    parts: tuple["PrintedRow", ...] = ()  # the two rows that it joins
    _cells: list[ScheduleCell] | None = None
    _text: str | None = None

    @property
    def says_total(self) -> bool:
        return self.traits % _PRICE >= _TOTAL

    @property
    def says_price(self) -> bool:
        """Tells whether it has a caption such as Rate or Amount."""
        return self.traits % _TIME >= _PRICE

    @property
    def may_have_time(self) -> bool:
        """Tells, without cutting it into cells, whether it may have a time or a length."""
        return self.traits % _DATE >= _TIME

    @property
    def may_have_date(self) -> bool:
        return self.traits >= _DATE

    @property
    def middle(self) -> float:
        """Gives how far down the page it is, in line heights."""
        sheet, word = self.sheet, self.words[len(self.words) // 2]
        return float(sheet.y0[word] + sheet.y1[word]) / 2 / sheet.page.line_height

    @property
    def text(self) -> str:
        if self._text is None:
            words = self.sheet.page.words
            self._text = " ".join([words[word] for word in self.words])
        return self._text

    @property
    def is_date_heading(self) -> bool:
        """Tells whether it dates the rows below: `Week of 10/5`, or `Monday, October 5`."""
        if self.has_money or not self.may_have_date or not _DATE_HEADING.match(self.text):
            return False
        if self.lists_weeks or self.figure_count > 3:
            return self.lists_weeks
        if len(self.phrases()) > 2 or not self.dates or self.cells[-1].kind == "number":
            return False  # a week with its spots
        if self.text[0].isdigit():
            return [cell.kind for cell in self.cells if len(cell.text) > 4] in _DATES_ALONE
        return self.dates[0].word in self.words[:3]

    @property
    def lists_weeks(self) -> bool:
        """Tells whether the lines below repeat each week: `Flight A - 2 wks (10/5, 10/19)`."""
        listed = _WEEK_LIST.search(self.text)
        return listed is not None and int(listed[1]) == len(self.dates) > 0

    @property
    def dates(self) -> list[ScheduleCell]:
        return [c for c in self.cells if c.kind in ("date", "day")] if self.may_have_date else []

    @property
    def box(self) -> Box:
        pick, sheet = itemgetter(self.words[0], *self.words), self.sheet
        left, top = min(pick(sheet.x0)), min(pick(sheet.y0))
        return Box(left, top, max(pick(sheet.x1)), max(pick(sheet.y1)))

    def with_next(self, row: "PrintedRow") -> "PrintedRow":
        """Joins this row and the next into one."""
        both = self.sheet.row(self.words + row.words)
        both.parts, both._cells = (self, row), self.cells + row.cells
        return both

    def phrases(self) -> list[tuple[int, str]]:
        """Gives each phrase's first word and text. Overprinted phrases stay whole."""
        words, ends = self.sheet.page.words, self.sheet.phrase_end
        return [(i, " ".join(words[i : ends[i]])) for i in self.words if i in ends]

    @property
    def cells(self) -> list[ScheduleCell]:
        if self._cells is None:
            self._cells = self._cut()
        return self._cells

    def _cut(self) -> list[ScheduleCell]:
        x0, x1, is_ocr = self.sheet.x0, self.sheet.x1, self.sheet.page.is_ocr
        words, ends, cells = self.sheet.page.words, self.sheet.phrase_end, []
        for start in filter(ends.__contains__, self.words):
            end = ends[start]
            phrase = words[start] if end == start + 1 else " ".join(words[start:end])
            for kind, text, value, first, last, part in cut(phrase, is_ocr):
                left, right = x0[start + first], x1[start + last]
                if part:
                    left, right = left + part[0] * (right - left), left + part[1] * (right - left)
                cells.append(ScheduleCell(kind, text, value, left, right, start + first, start))
        return cells


def printed_rows(page: Page) -> list[PrintedRow]:
    return list(map(SchedulePage(page).row, page.rows)) if page.words else []
