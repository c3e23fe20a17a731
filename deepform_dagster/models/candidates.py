"""Every value in a document that could be one of its fields, typed, with its surroundings."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.cells import TRAIT, TRAITS, Cell, Sheet
from deepform_dagster.models.header_values import header_candidates
from deepform_dagster.models.mentions import Candidate, bare_amount
from deepform_dagster.models.station_lists import with_bands_and_lists
from deepform_dagster.models.surroundings import SLOTS, TABLE_SIGNS, neighbors, table_signs
from deepform_dagster.schema.fields import ValueType

__all__ = ["Candidate", "Candidates", "find_candidates"]

COVER_CELLS = 40  # a first page with fewer is a cover, and the header follows it
COLUMN_CELLS = 4  # more like-shaped cells in one column are the body of a table
PAGE_CELLS = 500  # bounds the search for neighbors, which is quadratic
LARGEST_AMOUNTS = 6
BARE_SHAPES = {"9" * digits for digits in range(2, 7)}
_TOTAL_WORDS = [TRAIT[concept] for concept in ("total", "gross", "net", "due", "grand")]
_FLIGHT_WORDS = [TRAIT[concept] for concept in ("flight", "start", "end")]


@dataclass(frozen=True)
class Candidates:
    """A document's candidates. The arrays have a row for each of `cells`, and a last for none."""

    sheets: list[Sheet]
    kind: str
    by_type: dict[ValueType, list[Candidate]]
    counts: Counter[tuple[str, str]]  # of each type and key of figure, over the whole document
    cells: list[Cell]
    places: list[tuple[int, int]]  # each cell's sheet and first word
    boxes: NDArray[np.float32]
    traits: NDArray[np.uint8]
    around: NDArray[np.intp]  # cell by slot
    table_signs: NDArray[np.float32]  # cell by each of TABLE_SIGNS

    def words_of(self, candidate: Candidate) -> tuple[Sheet, list[int]]:
        """Gives the sheet that a candidate is on, and the indexes of its words on that page."""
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
    header_pages = _header_pages(sheets, kind)

    by_type: dict[ValueType, list[Candidate]] = defaultdict(list)
    cells: list[Cell] = []
    places, boxes, traits, around, signs = [], [], [], [], []
    for number, sheet in enumerate(sheets):
        is_header = number < header_pages
        totals, flight = _possible_totals(sheet, largest), _captioned_flight(sheet)
        if not (is_header or totals or flight):
            continue
        kept, column_sizes = _outside_tables(sheet, totals | flight)
        offset = len(cells)
        cells += [sheet.cells[index] for index in kept]
        places += [(number, sheet.first_words[index]) for index in kept]
        boxes.append(sheet.boxes[kept])
        traits.append(sheet.traits[kept])
        signs.append(table_signs(sheet, column_sizes)[kept])
        slots = neighbors(boxes[-1], traits[-1][:, TRAIT["is_caption"]] > 0)
        around.append(np.where(slots == len(kept), -1, slots + offset))
        for position, index in enumerate(kept, offset):
            for figure in cells[position].figures:
                if index in totals if figure.type == "amount" else is_header or index in flight:
                    by_type[figure.type].append(Candidate(figure, (position,)))
            if index in totals and cells[position].shape in BARE_SHAPES:
                by_type["amount"].append(Candidate(bare_amount(cells[position].text), (position,)))
        if is_header:
            page = (cells[offset:], boxes[-1], traits[-1], slots, signs[-1])
            for mention, where in header_candidates(*page):
                shifted = tuple([cell + offset for cell in where]) if offset else where
                by_type[mention.type].append(Candidate(mention, shifted))
    if "station" in by_type:
        by_type["station"] = with_bands_and_lists(by_type["station"], cells, sheets)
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
        np.concatenate([*signs, np.zeros((1, len(TABLE_SIGNS)), dtype=np.float32)]),
    )


def _header_pages(sheets: list[Sheet], kind: str) -> int:
    """Counts the pages to search. A header's repeats help where OCR may have misread it."""
    if kind == "disclosure" or any(sheet.page.is_ocr for sheet in sheets[:1]):
        return 3
    return 2 if any(len(sheet.cells) < COVER_CELLS for sheet in sheets[:1]) else 1


def _possible_totals(sheet: Sheet, largest: set[str]) -> set[int]:
    """Finds the cells with one of the largest amounts, or with any near a word like "total"."""
    indexes = np.flatnonzero(sheet.traits[:, TRAIT["has_amount"]])
    is_total_word = sheet.traits[:, _TOTAL_WORDS].any(axis=1)
    captions = np.flatnonzero(is_total_word)[:PAGE_CELLS]
    drop = sheet.boxes[indexes, 1, None] - sheet.boxes[captions, 1]
    is_captioned = ((drop > -0.8) & (drop < 2.5)).any(axis=1)
    totals = set(indexes[is_captioned].tolist())
    large = [index for index in indexes.tolist() if sheet.cells[index].figures[-1].key in largest]
    # A rate that is repeated down a table is no total, unless it is the last of them.
    last_of = {sheet.cells[index].figures[-1].key: index for index in large}
    # Whole dollars with no sign or comma look like any number, but for the caption before them.
    is_sum_caption = is_total_word > sheet.traits[:, TRAIT["spots"]]
    after = (np.flatnonzero(is_sum_caption[:-1]) + 1).tolist()
    bare = [index for index in after if sheet.cells[index].shape in BARE_SHAPES]
    return totals.union(last_of.values(), large[:COLUMN_CELLS], bare)


def _captioned_flight(sheet: Sheet) -> set[int]:
    """Finds dates beside a caption such as "Start Date". Some systems print them with the sums."""
    traits, tops = sheet.traits > 0, sheet.boxes[:, 1]
    is_named = np.asarray(traits[:, _FLIGHT_WORDS].any(axis=1))
    is_before = (is_named & traits[:, TRAIT["is_caption"]])[:-1] & (np.abs(np.diff(tops)) < 0.6)
    is_named[1:] |= is_before
    dates = np.flatnonzero(is_named & traits[:, TRAIT["has_date"]])
    return set(dates[-COLUMN_CELLS:].tolist())


def _outside_tables(sheet: Sheet, wanted: set[int]) -> tuple[list[int], list[int]]:
    """Gives the cells to keep, and for every cell how many of its shape stand in its column."""
    columns = (sheet.boxes[:, 0] / 2).astype(int).tolist()
    keys = [(cell.shape, column) for cell, column in zip(sheet.cells, columns, strict=True)]
    seen: dict[tuple[str, int], int] = {}
    kept: list[int] = []
    for index, key in enumerate(keys):
        seen[key] = count = seen.get(key, 0) + 1
        if count <= COLUMN_CELLS or index in wanted:
            kept.append(index)
    if len(kept) > PAGE_CELLS:
        kept = kept[: PAGE_CELLS // 2] + kept[-PAGE_CELLS // 2 :]
    return kept, [seen[key] for key in keys]
