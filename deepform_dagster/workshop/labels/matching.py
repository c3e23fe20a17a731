"""Where a label's values are printed: how well each token matches, and the best runs of tokens."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from deepform_dagster.reading.page import Page
from deepform_dagster.values import Value, comparable, find_dates, find_short_ranges, parse_amount

Run = tuple[int, ...]  # indexes into the tokens of all the pages, in order

MIN_SCORE = 0.8  # below it, even the best run is not taken for the value
_SPARE_TOKENS = 4  # a run may have this many more tokens than the label has words
_LONGEST_RUN = 32
_SHORTEST_PLACED = 3  # characters: a revision number such as `1` matches all over a page
_WORD = re.compile(r"[^\W_]+|/")
_JOINT = re.compile(r"[/:#()]|-TV\b")  # as in `Order#123`, `792/ECR268` and `WTLV-TV`


@dataclass(frozen=True)
class Match:
    scores: NDArray[np.float32]  # for each token, 0 to 1: that of the best run which includes it
    runs: list[Run]  # those that match best, not overlapping; none if the value was not found


def match_values(pages: Sequence[Page], values: Mapping[str, Value | None]) -> dict[str, Match]:
    """Scores every token against each value: text fuzzily, dates and amounts exactly."""
    tokens = _Tokens(pages)
    matches = {}
    for field, value in values.items():
        if isinstance(value, str) and comparable(value):
            matches[field] = _match_text(tokens, value)
            continue
        runs = tokens.by_value.get(value, []) if isinstance(value, date | Decimal) else []
        scores = np.zeros(len(tokens.words), np.float32)
        scores[[index for run in runs for index in run]] = 1
        matches[field] = Match(scores, runs)
    return matches


class _Tokens:
    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = pages
        self.words = [word for page in pages for word in page.words]
        self.keys = [comparable(word) for word in self.words]
        self.page_of = np.repeat(np.arange(len(pages)), [len(page.words) for page in pages])
        self._run_keys = [self.keys]

    def run_keys(self, length: int) -> list[str]:
        """The comparable text of the run of this length that starts at each token."""
        while len(self._run_keys) < length:
            following = self.keys[len(self._run_keys) :]
            self._run_keys.append(list(map(str.__add__, self._run_keys[-1], following)))
        return self._run_keys[length - 1]

    @cached_property
    def by_value(self) -> dict[date | Decimal, list[Run]]:
        found: dict[date | Decimal, list[Run]] = {}
        printed: list[tuple[date | Decimal, Run]] = [*self._dates(), *self._amounts()]
        for value, run in printed:
            if self.page_of[run[0]] == self.page_of[run[-1]]:
                found.setdefault(value, []).append(run)
        return found

    def _dates(self) -> Iterator[tuple[date, Run]]:
        ends = np.cumsum([len(word) + 1 for word in self.words])
        text = " ".join(self.words)
        for day, start, end in sorted({*find_dates(text), *find_short_ranges(text)}):
            first, last = np.searchsorted(ends, [start, end], side="right")
            yield day, tuple(range(first, last + 1))

    def _amounts(self) -> Iterator[tuple[Decimal, Run]]:
        padded = ["", *self.words, ""]
        for index, word in enumerate(self.words):
            if parse_amount(word) is not None:
                first = index - (padded[index] in ("$", "($", "-$") and "$" not in word)
                last = index + (padded[index + 2] == "CR")
                amount = parse_amount(" ".join(self.words[first : last + 1]))
                if amount is not None:
                    yield amount, tuple(range(first, last + 1))

    @cached_property
    def parts(self) -> dict[str, list[int]]:
        """The tokens that hold each text as one of several parts."""
        found: dict[str, list[int]] = {}
        for index, word in enumerate(self.words):
            if _JOINT.search(word):
                for part in _JOINT.split(word):
                    found.setdefault(comparable(part), []).append(index)
        return found


def _match_text(tokens: _Tokens, text: str) -> Match:
    key, count = comparable(text), len(tokens.words)
    scores = np.zeros(count, np.float32)
    good: list[tuple[float, Run]] = []
    for length in range(1, min(len(_WORD.findall(text)) + _SPARE_TOKENS, _LONGEST_RUN, count) + 1):
        ratios = process.cdist([key], tokens.run_keys(length), scorer=fuzz.ratio)[0] / 100
        ratios[tokens.page_of[: len(ratios)] != tokens.page_of[length - 1 :]] = 0
        if length == 1:
            ratios[tokens.parts.get(key, [])] = 1
        for offset in range(length):
            covered = scores[offset : offset + len(ratios)]
            np.maximum(covered, ratios, out=covered)
        starts = np.flatnonzero(ratios >= MIN_SCORE).tolist()
        good += [(ratios[start], tuple(range(start, start + length))) for start in starts]
    for run in _wrapped_runs(tokens, key):
        scores[list(run)] = 1
        good.append((1, run))
    return Match(scores, _best_runs(good) if len(key) >= _SHORTEST_PLACED else [])


def _wrapped_runs(tokens: _Tokens, key: str) -> Iterator[Run]:
    """Finds a name that goes on in the line below, whatever the text layer lists in between."""

    def continued(run: Run, rest: str) -> Iterator[Run]:
        if not rest:
            yield run
            return
        for index in _neighbors(tokens, run):
            if rest.startswith(tokens.keys[index]) and len(run) < _LONGEST_RUN:
                yield from continued((*run, index), rest[len(tokens.keys[index]) :])
                if tokens.keys[index]:
                    return

    for index, start in enumerate(tokens.keys):
        if start and start != key and key.startswith(start):
            yield from continued((index,), key[len(start) :])


def _neighbors(tokens: _Tokens, run: Run) -> Iterator[int]:
    """The token after the run, then the one under its first token that starts a phrase."""
    number = int(tokens.page_of[run[-1]])
    page, first = tokens.pages[number], int(np.searchsorted(tokens.page_of, number))
    if run[-1] + 1 < first + len(page.words):
        yield run[-1] + 1
    left, (_, top, _, bottom) = page.boxes[run[0] - first, 0], page.boxes[run[-1] - first]
    boxes, height = page.boxes[page.phrase_starts], bottom - top
    is_under = (np.abs(boxes[:, 0] - left) < height) & (np.abs(boxes[:, 1] - bottom) < height * 0.7)
    for start in page.phrase_starts[is_under][:1].tolist():
        if tokens.keys[first + start]:
            yield first + start


def _best_runs(scored: list[tuple[float, Run]]) -> list[Run]:
    """Picks the best runs that do not overlap. The shortest win, which drops punctuation."""
    best = max((score for score, _ in scored), default=0)
    taken: set[int] = set()
    runs = []
    for run in sorted((run for score, run in scored if score == best), key=len):
        if taken.isdisjoint(run):
            taken.update(run)
            runs.append(run)
    return sorted(runs)
