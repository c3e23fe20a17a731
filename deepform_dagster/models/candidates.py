"""Every value in a document that could be one of its fields, typed, with its surroundings."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.cells import TRAIT, TRAITS, Cell, Sheet
from deepform_dagster.models.mentions import Mention, bare_amount, header_values_in, name_in
from deepform_dagster.models.surroundings import SLOTS, neighbours
from deepform_dagster.schema.fields import ValueType

HEADER_CELLS = 130  # names are looked for in this many cells from a page's top
COLUMN_CELLS = 4  # more like-shaped cells in one column are the body of a table
PAGE_CELLS = 500  # bounds the search for neighbours, which is quadratic
LARGEST_AMOUNTS = 6
BARE_SHAPES = {"9" * digits for digits in range(2, 7)}
_TOTAL_WORDS = [TRAIT[concept] for concept in ("total", "gross", "net", "due", "grand")]
_BELOW, _RIGHT = SLOTS.index("below"), SLOTS.index("right")


class Candidate(NamedTuple):
    mention: Mention
    cells: tuple[int, ...]  # in Candidates.cells; more than one for a wrapped name


@dataclass(frozen=True)
class Candidates:
    """The arrays have a row for each of `cells`, and a last, empty row that stands for no cell."""

    sheets: list[Sheet]
    kind: str
    by_type: dict[ValueType, list[Candidate]]
    counts: Counter[tuple[str, str]]  # of each type and key of figure, over the whole document
    cells: list[Cell]
    places: list[tuple[int, int]]  # each cell's sheet and first word
    boxes: NDArray[np.float32]
    traits: NDArray[np.uint8]
    around: NDArray[np.intp]  # cell by slot

    def words_of(self, candidate: Candidate) -> tuple[Sheet, list[int]]:
        """The sheet that a candidate is on, and the indexes of its words on that page."""
        mention, cells = candidate
        sheet, first = self.places[cells[0]]
        text = self.cells[cells[0]].text
        start, end = text.count(" ", 0, mention.start), text.count(" ", 0, mention.end)
        words = list(range(first + start, first + end + 1))
        for cell in cells[1:]:
            first = self.places[cell][1]
            words += range(first, first + self.cells[cell].word_count)
        return self.sheets[sheet], words


def find_candidates(sheets: list[Sheet], kind: str) -> Candidates:
    sheets = [sheet for sheet in sheets if sheet.cells]
    figures = [figure for sheet in sheets for cell in sheet.cells for figure in cell.figures]
    counts: Counter[tuple[str, str]] = Counter([(figure.type, figure.key) for figure in figures])
    amounts = {figure.key: abs(figure.value) for figure in figures if type(figure.value) is Decimal}
    largest = set(nlargest(LARGEST_AMOUNTS, amounts, key=amounts.__getitem__))
    # A header repeats, and its copies help where OCR may have misread one.
    is_doubtful = kind == "disclosure" or any(sheet.page.is_ocr for sheet in sheets[:1])
    header_pages = 3 if is_doubtful else 1

    by_type: dict[ValueType, list[Candidate]] = defaultdict(list)
    cells: list[Cell] = []
    places, boxes, traits, around = [], [], [], []
    for number, sheet in enumerate(sheets):
        totals = _possible_totals(sheet, largest)
        if number >= header_pages and not totals:
            continue
        kept = _outside_tables(sheet, totals)
        offset = len(cells)
        cells += [sheet.cells[index] for index in kept]
        places += [(number, sheet.first_words[index]) for index in kept]
        boxes.append(sheet.boxes[kept])
        traits.append(sheet.traits[kept])
        slots = neighbours(boxes[-1], traits[-1][:, TRAIT["is_caption"]] > 0)
        around.append(np.where(slots == len(kept), -1, slots + offset))
        for position, index in enumerate(kept, offset):
            for figure in cells[position].figures:
                if index in totals if figure.type == "amount" else number < header_pages:
                    by_type[figure.type].append(Candidate(figure, (position,)))
            if index in totals and cells[position].shape in BARE_SHAPES:
                by_type["amount"].append(Candidate(bare_amount(cells[position].text), (position,)))
        if number < header_pages:
            for candidate in _header_candidates(cells, offset, boxes[-1], traits[-1], slots):
                by_type[candidate.mention.type].append(candidate)
    return Candidates(
        sheets,
        kind,
        dict(by_type),
        counts,
        cells,
        places,
        np.concatenate([*boxes, np.full((1, 4), np.nan, dtype=np.float32)]),
        np.concatenate([*traits, np.zeros((1, len(TRAITS)), dtype=np.uint8)]),
        np.concatenate([*around, np.full((1, len(SLOTS)), -1)]),
    )


def _possible_totals(sheet: Sheet, largest: set[str]) -> set[int]:
    """Cells with one of the document's largest amounts, or with any near a word like "total"."""
    indexes = np.flatnonzero(sheet.traits[:, TRAIT["has_amount"]])
    captions = np.flatnonzero(sheet.traits[:, _TOTAL_WORDS].any(axis=1))[:PAGE_CELLS]
    drop = sheet.boxes[indexes, 1, None] - sheet.boxes[captions, 1]
    is_captioned = ((drop > -0.8) & (drop < 2.5)).any(axis=1)
    totals = set(indexes[is_captioned].tolist())
    large = [index for index in indexes.tolist() if sheet.cells[index].figures[-1].key in largest]
    # A rate that is repeated down a table is no total, unless it is the last of them.
    last_of = {sheet.cells[index].figures[-1].key: index for index in large}
    return totals | set(last_of.values()) | set(large[:COLUMN_CELLS]) | _bare_totals(sheet)


def _bare_totals(sheet: Sheet) -> set[int]:
    """Whole dollars with no sign or comma look like any number, but for the caption before them."""
    is_caption = sheet.traits[:, _TOTAL_WORDS].any(axis=1) > sheet.traits[:, TRAIT["spots"]]
    return {
        index + 1
        for index in np.flatnonzero(is_caption[:-1]).tolist()
        if sheet.cells[index + 1].shape in BARE_SHAPES
    }


def _outside_tables(sheet: Sheet, totals: set[int]) -> list[int]:
    seen: dict[tuple[str, int], int] = {}
    kept: list[int] = []
    for index, column in enumerate((sheet.boxes[:, 0] / 2).astype(int).tolist()):
        key = sheet.cells[index].shape, column
        seen[key] = count = seen.get(key, 0) + 1
        if count <= COLUMN_CELLS or index in totals:
            kept.append(index)
    half = PAGE_CELLS // 2
    return kept if len(kept) <= PAGE_CELLS else kept[:half] + kept[-half:]


def _header_candidates(
    cells: list[Cell],
    offset: int,
    boxes: NDArray[np.float32],
    traits: NDArray[np.uint8],
    slots: NDArray[np.intp],
) -> Iterator[Candidate]:
    x0, y0 = np.append(boxes[:, 0], np.inf), np.append(boxes[:, 1], np.inf)
    below, right = slots[:, _BELOW], slots[:, _RIGHT]
    indents = x0[below] - boxes[:, 0]
    can_wrap = (y0[below] - boxes[:, 1] < 1.5) & (indents > -8) & (indents < 1.5)
    next_line = np.where(can_wrap, below + offset, 0).tolist()
    gaps = x0[right] - boxes[:, 2]
    next_part = np.where((gaps > 0) & (gaps < 1.5), right + offset, 0).tolist()
    is_by_revision = np.append(traits[:, TRAIT["revision"]], 0)[slots].max(axis=1).tolist()
    for index, cell in enumerate(cells[offset : offset + HEADER_CELLS], offset):
        for mention in _header_values(cell.text):
            if mention.type == "revision":
                if is_by_revision[index - offset]:
                    yield Candidate(mention, (index,))
            elif not cell.is_caption:
                yield Candidate(mention, (index,))
            if mention.type != "name" or cell.is_caption:
                continue
            # A name may go on after a wide space, and may wrap onto two more lines.
            part, second = next_part[index - offset], next_line[index - offset]
            third = second and next_line[second - offset]
            for rest in ((part,), (second,), (second, third)):
                if all(rest) and cells[rest[-1]].text[-1] not in ":#":
                    lines = [cell.text[mention.start :], *[cells[line].text for line in rest]]
                    if name := _joined_name(" ".join(lines)):
                        joined = mention._replace(value=name.value, key=name.key)
                        yield Candidate(joined, (index, *rest))


@lru_cache(maxsize=32768)
def _header_values(text: str) -> tuple[Mention, ...]:
    return tuple(header_values_in(text))


_joined_name = lru_cache(maxsize=16384)(name_in)
