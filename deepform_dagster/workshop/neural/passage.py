"""What every neural scorer reads: the tokens of a document that hold or surround a candidate."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.candidates import Candidate, Candidates
from deepform_dagster.models.surroundings import SLOTS
from deepform_dagster.workshop.labels.tokens import token_hints

# The columns of `Passage.features` that each switch turns off.
FEATURE_GROUPS = {"use_box": slice(0, 6), "use_page": slice(6, 9), "use_hints": slice(9, 17)}
FEATURE_COUNT = 17
CONTEXT_WORDS = 4
PROSE_WORDS = 6  # of a cell's words that are in no candidate; the rest is small print

_NEIGHBORS = [SLOTS.index("left"), SLOTS.index("above")]
_SURROUNDINGS = [*_NEIGHBORS, SLOTS.index("right"), SLOTS.index("row_caption")]
_TEXT_TOKEN = re.compile(r"\w+(?:[.,/:]\d+)*|\S")


class Token(NamedTuple):
    word: str
    box: tuple[float, float, float, float]  # as shares of the page's width and height
    sheet: int
    is_first: bool  # of its cell or line
    context: tuple[str, ...]  # the first and last words of the cells to its left and above


@dataclass(frozen=True, eq=False)
class Passage:
    words: list[str]
    contexts: list[tuple[str, ...]]
    boxes: NDArray[np.float32]
    sheets: NDArray[np.intp]
    features: NDArray[np.float32]  # all near the range from -1 to 1
    tokens_of: dict[Candidate, list[int]] = field(default_factory=dict)


def passage_of(found: Candidates) -> Passage:
    """Gathers the tokens around the candidates. A word is cut where one starts or ends in it."""
    candidates = [candidate for typed in found.by_type.values() for candidate in typed]
    spans: dict[int, set[tuple[int, int]]] = defaultdict(set)
    for candidate in candidates:
        for cell, start, end in _extents(found, candidate):
            spans[cell].add((start, end))
    nearby = found.around[list(spans)][:, _SURROUNDINGS].ravel().tolist()
    tokens: list[Token] = []
    starts: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for cell in sorted({*spans, *nearby} - {-1}):
        for start, token in _tokens_in(found, cell, spans.get(cell, set())):
            starts[cell].append((start, len(tokens)))
            tokens.append(token)
    tokens_of = {
        candidate: [
            index
            for cell, start, end in _extents(found, candidate)
            for offset, index in starts[cell]
            if start <= offset < end
        ]
        for candidate in candidates
    }
    return _passage(tokens, len(found.sheets), tokens_of)


def passage_of_text(text: str) -> tuple[Passage, list[tuple[int, int]]]:
    """Makes a passage of plain text, with each token's offsets. Lines stand in for geometry."""
    tokens, offsets, line_start = [], [], 0
    for number, line in enumerate(text.split("\n")):
        top = min(number / 60, 1)
        for index, match in enumerate(_TEXT_TOKEN.finditer(line)):
            left, right = (min(column / 120, 1) for column in match.span())
            tokens.append(Token(match[0], (left, top, right, top), 0, not index, _NO_CONTEXT))
            offsets.append((line_start + match.start(), line_start + match.end()))
        line_start += len(line) + 1
    return _passage(tokens, 1, {}), offsets


_NO_CONTEXT = ("",) * CONTEXT_WORDS


def _extents(found: Candidates, candidate: Candidate) -> list[tuple[int, int, int]]:
    mention, (first, *rest) = candidate
    wrapped = [(cell, 0, len(found.cells[cell].text)) for cell in rest]
    return [(first, mention.start, mention.end), *wrapped]


def _tokens_in(
    found: Candidates, cell: int, spans: set[tuple[int, int]]
) -> list[tuple[int, Token]]:
    """Lists a cell's tokens, each with its offset in the cell's text."""
    sheet, first_word = found.places[cell]
    page = found.sheets[sheet].page
    beside = [
        found.cells[other].text.split() if other >= 0 else [""]
        for other in found.around[cell, _NEIGHBORS].tolist()
    ]
    context = tuple(word for words in beside for word in (words[0], words[-1]))
    cuts = sorted({offset for span in spans for offset in span})
    text, tokens = found.cells[cell].text, []
    for number, match in enumerate(re.finditer(r"[^ ]+", text)):
        first, last = match.span()
        x0, y0, x1, y1 = page.boxes[first_word + number].tolist()
        for start, end in pairwise([first, *(cut for cut in cuts if first < cut < last), last]):
            if number < PROSE_WORDS or any(a <= start < b for a, b in spans):
                left, right = (
                    (x0 + (x1 - x0) * (at - first) / (last - first)) / page.width
                    for at in (start, end)
                )
                box = left, y0 / page.height, right, y1 / page.height
                tokens.append((start, Token(text[start:end], box, sheet, not start, context)))
    return tokens


def _passage(
    tokens: list[Token], sheet_count: int, tokens_of: dict[Candidate, list[int]]
) -> Passage:
    words = [token.word for token in tokens]
    boxes = np.array([token.box for token in tokens], np.float32).reshape(-1, 4).clip(0, 1)
    sheets = np.array([token.sheet for token in tokens], np.intp)
    length, digitness, is_dollar, log_amount = token_hints(words).T
    log_dollars = log_amount * is_dollar
    below_largest = log_dollars.max(initial=0) - log_dollars
    features = np.column_stack([
        2 * boxes - 1,
        np.abs(np.diff(boxes[:, 1], prepend=0)) > 0.004,  # starts a row
        [token.is_first for token in tokens],
        sheets == 0,
        sheets == sheet_count - 1,
        np.minimum(sheets, 5) / 5,
        np.minimum(length, 20) / 10,
        digitness,
        is_dollar,
        np.minimum(log_amount, 20) / 10,
        is_dollar * np.exp(-below_largest),
        is_dollar * (below_largest == 0),
        [word.isupper() for word in words],
        [word.istitle() for word in words],
    ]).astype(np.float32)  # fmt: skip
    return Passage(words, [token.context for token in tokens], boxes, sheets, features, tokens_of)
