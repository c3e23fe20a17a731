"""The runs of words that could be a field in a taught layout, and the cues to each one's place."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from deepform_dagster.models.layouts import plain_word
from deepform_dagster.models.mentions import figures_in, name_in, syscodes_in
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.fields import ValueType
from deepform_dagster.values import Value, parse_amount

NEAR_CAPTIONS = 4
SHORT_WORD = 3  # letters, as in `for` and `the`, which forms and names share
MOST_LINES = 3  # of a wrapped name
# Three documents seldom show a name that wraps or is missing, so some cues start with a weight.
USUAL_WEIGHTS = {"cuts a phrase": -4.0, "takes other line": -6.0, "leaves plain line": -3.0}
USUAL_WEIGHTS |= {"is the form's": -5.0, "is an address": -5.0, "is no call sign": -5.0}
_NO_NAME = re.compile(r"(?i)(?:direct|none|n/?a|no)(?: buy| agency)?")
_NOT_IN_NAME = re.compile(r"[:#$@]|^\d+ |\b(?!20\d\d\b)\d{3}|\d/\d")
_PARTS = re.compile(r"[^\s/:#(),;]+")
_STATION = re.compile(r"(?i)([A-Z][\w+]+?(?:-[AF]M)?|\d{4,5})(?:-(?:TV|DT|CD|LD))?\W*")
_USUAL_STATION = re.compile(r"\b(?:[KW][A-Z]{2,3}(?:-[AF]M)?|\d{4})\b")
_LISTED = rf"{_USUAL_STATION.pattern}(?:-TV)?"
_STATION_LIST = re.compile(rf"(?<![/\d]){_LISTED}(?: ?[,/&+] ?{_LISTED})+")
_ADDRESS = re.compile(r"\d{3,5} \w|\d+ .*\b(?:St|Ave|Road|Rd)|P\.? ?O\.? Box|.*, [A-Z]{2} \d{5}")
_RUNS = re.compile(r"([A-Za-z]+)|\d+")


class WordRun(NamedTuple):
    value: Value
    page: Page
    words: tuple[int, ...]

    @property
    def start(self) -> tuple[int, int]:
        return self.page.number, self.words[0]


class LaidOutPage:
    """A page, divided into the layout's fixed words and what was filled in."""

    def __init__(self, page: Page, fixed_words: frozenset[str], ends: tuple[bool, bool]) -> None:
        """`ends` tells whether it is its document's first page, and whether its last."""
        self.page, self._ends = page, ends
        self._plain = [plain_word(word) for word in page.words]
        self._is_fixed = [word in fixed_words for word in self._plain]
        self._phrases = list(pairwise([*page.phrase_starts.tolist(), len(page.words)]))
        self._phrase_of = [phrase for phrase in self._phrases for _ in range(*phrase)]
        self._boxes = page.boxes / page.line_height
        self._row_of = {word: (row, at) for row in page.rows for at, word in enumerate(row)}
        self._cues: dict[int, list[str]] = {}

    def spans(self, value_type: ValueType) -> Iterator[WordRun]:
        for start, end in self._phrases:
            if value_type in ("name", "product"):
                yield from self._names(start, end)
                continue
            text = " ".join(self.page.words[start:end])
            for value, first, last in _values_in(text, value_type):
                words = range(text.count(" ", 0, first), text.count(" ", 0, last) + 1)
                yield WordRun(value, self.page, tuple(start + word for word in words))

    def place_cues(self, span: WordRun) -> list[str]:
        """Where the span starts. Spans that start at one word share these."""
        first = span.words[0]
        if first not in self._cues:
            self._cues[first] = [*self._row_cues(first), *self._caption_cues(first)]
            self._cues[first] += self._page_cues(first)
        return self._cues[first]

    def extent_cues(self, span: WordRun, value_type: ValueType) -> list[str]:
        """Which part of the words it takes, and what that looks like."""
        last, printed = span.words[-1], " ".join([self.page.words[word] for word in span.words])
        before, found, after = printed.partition(str(span.value))
        lines = list(dict.fromkeys([self._phrase_of[word] for word in span.words]))
        is_cut = last + 1 < lines[-1][1]
        cues = [f"next {self._term(last + 1) if is_cut else ''}"]
        if value_type == "name":
            cues += [f"takes {self._sort_of(line)} line" for line in lines[1:]]
            if all(self._is_fixed[word] for word in span.words):
                cues.append("is the form's")
            if _ADDRESS.match(" ".join(self.page.words[slice(*lines[0])])):
                cues.append("is an address")
            if is_cut:
                return [*cues, "cuts a phrase"]
            below = self._phrase_below(max(lines[-1][0], span.words[0]))
            return [*cues, f"leaves {self._sort_of(below) if below else 'no'} line"]
        if value_type == "station" and not _USUAL_STATION.match(str(span.value)):
            cues.append("is no call sign")
        if isinstance(span.value, str):
            cues.append(f"shape {_shape(span.value)[:4]}")
            cues += [f"head {_shape(before)}", f"tail {_shape(after)}"] if found else []
        else:  # one word can hold both ends of a range
            values = [figure.value for figure in figures_in(printed)]
            cues.append(f"figure {values.index(span.value) if span.value in values else 0}")
        return cues

    def _names(self, start: int, end: int) -> Iterator[WordRun]:
        """A name starts and ends at a phrase's edge, a fixed word, a figure or a mark."""
        edges = [w for w in range(start, end) if self._is_fixed[w] or not self._plain[w]]
        for first in [start, *(word + 1 for word in edges[:4] if word + 1 < end)]:
            lasts = [word for word in edges if word > first]
            runs = [tuple(range(first, last)) for last in (*lasts[:4], end)]
            line = first
            for _ in range(MOST_LINES - 1):
                if (below := self._phrase_below(line)) is None:
                    break
                runs.append(runs[-1] + tuple(range(*below)))
                line = below[0]
            for run in runs:
                name = name_in(" ".join([self.page.words[word] for word in run]))
                if name and not _NO_NAME.fullmatch(str(name.value)):
                    yield WordRun(name.value, self.page, run)

    def _sort_of(self, phrase: tuple[int, int]) -> str:
        """`plain` if the phrase could go on with a name: it is no caption, value or address."""
        start, end = phrase
        row, at = self._row_of[start]
        is_captioned = at > 0 and self._is_fixed[row[at - 1]]
        is_captioned = is_captioned and self._boxes[start, 0] - self._boxes[row[at - 1], 2] < 10
        is_form = self._is_fixed[start] and len(self._plain[start]) > SHORT_WORD
        text = " ".join(self.page.words[start:end])
        return "other" if is_captioned or is_form or _NOT_IN_NAME.search(text) else "plain"

    def _phrase_below(self, word: int) -> tuple[int, int] | None:
        across, down = (self._boxes[self.page.phrase_starts, :2] - self._boxes[word, :2]).T
        under = np.flatnonzero((np.abs(across) < 1) & (down > 0.5) & (down < 1.5))
        return self._phrases[under[0]] if len(under) else None

    def _term(self, word: int) -> str:
        if self._is_fixed[word]:
            return self._plain[word]
        return "_" if self._plain[word] else _shape(self.page.words[word])[:1]

    def _row_cues(self, first: int) -> Iterator[str]:
        row, at = self._row_of[first]
        terms = ["^", *map(self._term, row[:at])]
        yield from (f"after {' '.join(terms[-count:])}" for count in (1, 2, 3))
        yield f"row {' '.join([self._plain[word] for word in row if self._is_fixed[word]][:3])}"
        yield f"opens {first == self._phrase_of[first][0]}"
        if all(self._is_fixed[first : self._phrase_of[first][1]]):
            yield "is fixed"
        if any(map(str.isdigit, word := self.page.words[first])):
            yield f"joined to {re.split(r'[0-9]', word)[0].casefold()}"

    @cached_property
    def _captions(self) -> tuple[list[str], list[int], list[int]]:
        """The text, the first word and the last word of each run of fixed words."""
        runs: list[list[int]] = []
        for word in np.flatnonzero(self._is_fixed).tolist():
            if word > self._phrase_of[word][0] and self._is_fixed[word - 1]:
                runs[-1].append(word)
            else:
                runs.append([word])
        texts = [" ".join([self._plain[word] for word in run[:3]]) for run in runs]
        return texts, [run[0] for run in runs], [run[-1] for run in runs]

    def _caption_cues(self, first: int) -> Iterator[str]:
        texts, words, lasts = self._captions
        across, down = (self._boxes[first, :2] - self._boxes[words, :2]).T
        # Its own caption, beside or above it, says more than any other cue.
        x0, _, x1, _ = self._boxes[first]
        is_beside = (np.abs(down) < 0.5) & (across > 0)
        is_above = (down > 0.5) & (down < 3) & (self._boxes[lasts, 2] > x0) & (x0 - across < x1 + 3)
        for side, is_there, away in (("beside", is_beside, across), ("under", is_above, down)):
            if is_there.any():
                near = int(np.where(is_there, away + np.abs(across) / 100, np.inf).argmin())
                yield from [f"{side} {texts[near]} {self._between(lasts[near], first, side)}"] * 3
        distances = np.abs(across) / 6 + np.abs(down) + 2 * (across < -2) + 2 * (down < -0.5)
        for near in np.argsort(distances)[:NEAR_CAPTIONS].tolist():
            # Two grids, so that a place on one grid's line is well inside the other's square.
            for shift in (0, 0.5):
                columns = int((across[near] / 3 + shift) // 1)
                rows = int((down[near] + 0.25 + shift) // 1)
                yield f"from {texts[near]} {shift} {rows}"
                yield f"from {texts[near]} {shift} {rows} {columns}"

    def _between(self, caption: int, first: int, side: str) -> int:
        """Counts the words, or the lines, that part a caption from a word."""
        if side == "beside":
            return self._row_of[first][1] - self._row_of[caption][1] - 1
        return int(self._boxes[first, 1] - self._boxes[caption, 1] > 1.9)

    def _page_cues(self, first: int) -> Iterator[str]:
        x0, y0, x1, _ = self.page.boxes[first].tolist()
        yield from ("bias", f"first page {self._ends[0]}", f"last page {self._ends[1]}")
        for shift in (0, 0.5):
            left, right = (int(30 * x / self.page.width + shift) for x in (x0, x1))
            top = int(40 * y0 / self.page.height + shift)
            yield from (f"left {shift} {left}", f"right {shift} {right}")
            yield f"at {shift} {left} {top} {self._ends[0]}"


def _values_in(text: str, value_type: ValueType) -> Iterator[tuple[Value, int, int]]:
    """Values of the type, with their offsets. More is allowed than in an unknown layout."""
    has_digits = any(map(str.isdigit, text))
    for figure in figures_in(text) if has_digits else ():
        if figure.type == value_type:
            yield figure.value, figure.start, figure.end
    if value_type == "date" or not (has_digits or value_type == "station"):
        return
    if value_type == "station" and (listed := _STATION_LIST.search(text)):
        yield "+".join(dict.fromkeys(_USUAL_STATION.findall(listed[0]))), *listed.span()
        return
    if value_type == "station":
        yield from ((code.value, code.start, code.end) for code in syscodes_in(text))
    for match in (*re.finditer(r"\S+", text), *_PARTS.finditer(text)):
        value: Value | None = None
        if value_type == "amount":
            value = parse_amount(match[0]) if match[0] in text.split() else None
        elif value_type == "station":
            value = found[1].upper() if (found := _STATION.fullmatch(match[0])) else None
        elif value_type == "revision":
            value = str(int(match[0])) if re.fullmatch("[0-9]{1,3}", match[0]) else None
        elif any(map(str.isdigit, match[0])):
            value = match[0].strip("#:.,;()")
        if value is not None:
            yield value, *match.span()


def _shape(text: str) -> str:
    return _RUNS.sub(lambda run: "A" if run[1] else "9", text)
