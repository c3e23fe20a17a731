"""What the splitter sees of a page, alone and beside the page before it."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from deepform_dagster.misreadings import as_digits
from deepform_dagster.models.cells import TRAIT, TRAITS, Sheet
from deepform_dagster.models.trees import FeatureTable
from deepform_dagster.values import comparable

HEADER_CELLS = 70
TITLE_CELLS = 16
TITLE_WORDS = 4
LETTERHEAD_CELLS = 4
FOOT_CAPTIONS = 10
BLANK_WORDS = 6
UNTOLD = 0.5  # between no change and a change, for a value that two pages do not both print
_PAGE_NUMBER = re.compile(
    r"\b(?:page|pg)\b\W{0,3}(\d{1,3}|[Il](?= of))\b(?: ?(?:of|/) ?(\d{1,3})\b(?!/))?", re.IGNORECASE
)

_BARE_PAGE_NUMBER = re.compile(r"(?<!\S)(\d\d?) of (\d\d?)(?!\S)")
_ORDER_WORDS = [TRAIT[concept] for concept in ("contract", "order", "invoice")]
# A change in what one of these captions says is the mark of another document.
_IDENTIFYING = (
    *("contract", "order", "invoice", "estimate"),
    *("advertiser", "station", "flight", "revision"),
)
_IDENTIFYING_AT = [TRAIT[concept] for concept in _IDENTIFYING]
_REGIONS = ("count", "captions", "top", "titles", "letterhead", "large", "foot")
_PAGE_COLUMNS = (
    *(f"{region}.{trait}" for region in _REGIONS for trait in TRAITS),
    *("words", "words_a_cell", "page_number", "has_more_pages"),
)


class PageView(NamedTuple):
    features: NDArray[np.float32]
    numbering: tuple[int, int]
    texts: frozenset[str]  # of its header's cells
    identifiers: frozenset[str]
    captioned_identifiers: frozenset[str]
    first_identifiers: frozenset[str]
    shape: tuple[float, float, bool]
    captioned: dict[tuple[str, str], str]  # a header's values, by their concept and caption


def is_blank(sheet: Sheet) -> bool:
    """Tells a blank page, which may still yield a footer, or marks that show through."""
    words, confidences = sheet.page.words, sheet.page.confidences
    if len(words) > 10 * BLANK_WORDS:
        return False
    legible = [word for word, sure in zip(words, confidences, strict=True) if sure > 0.8]
    return sum(len(word) > 2 for word in legible) < BLANK_WORDS


def page_numbering(sheet: Sheet) -> tuple[int, int]:
    """Gives the n and m of "Page n of m", each 0 where it is not printed."""
    for index in np.flatnonzero(sheet.traits[:, TRAIT["page"]]).tolist():
        first = sheet.first_words[index]
        if match := _PAGE_NUMBER.search(" ".join(sheet.page.words[first : first + 8])):
            number = int(as_digits(match[1]))
            return number, int(match[2] or 0)
    boxed = [cell for cell in sheet.cells[:HEADER_CELLS] if cell.shape == "9 of 9"]
    margins = " ".join([cell.text for cell in sheet.cells[:TITLE_CELLS] + sheet.cells[-4:] + boxed])
    match = _BARE_PAGE_NUMBER.search(margins)
    return (int(match[1]), int(match[2])) if match else (0, 0)


def view_of(sheet: Sheet) -> PageView:
    traits, header = sheet.traits, sheet.cells[:HEADER_CELLS]
    heights = sheet.boxes[:, 3] - sheet.boxes[:, 1]
    captions = traits[traits[:, TRAIT["is_caption"]] > 0]
    words = len(sheet.page.words)
    titles = [
        index
        for index, cell in enumerate(header[:TITLE_CELLS])
        if cell.word_count <= TITLE_WORDS and cell.text.replace(" ", "").isalpha()
    ]
    features = np.concatenate(
        [
            traits.sum(axis=0),
            captions[:HEADER_CELLS].any(axis=0),
            traits[:TITLE_CELLS].any(axis=0),
            traits[titles].any(axis=0),
            traits[:LETTERHEAD_CELLS].any(axis=0),
            traits[heights > 1.2].any(axis=0),
            captions[-FOOT_CAPTIONS:].any(axis=0),
            [words, words / max(len(traits), 1)],
        ],
        dtype=np.float32,
    )
    is_numbered = traits[: len(header), _ORDER_WORDS].max(axis=1).tolist()
    identifiers = [
        (figure.key, any(is_numbered[max(index - 3, 0) : index + 1]))
        for index, cell in enumerate(header)
        for figure in cell.figures
        if figure.type == "identifier" and len(figure.key) > 4 and figure.key[-1].isdigit()
    ]
    return PageView(
        features,
        page_numbering(sheet),
        frozenset([cell.text for cell in header]),
        frozenset([key for key, _ in identifiers]),
        frozenset([key for key, is_captioned in identifiers if is_captioned]),
        frozenset([key for key, _ in identifiers[:2]]),
        (round(sheet.page.width / sheet.page.height, 1), sheet.page.line_height, sheet.page.is_ocr),
        _captioned_values(sheet),
    )


def _captioned_values(sheet: Sheet) -> dict[tuple[str, str], str]:
    """Pairs each identifying caption of a header with the value after it, or else under it."""
    cells, traits = sheet.cells[: HEADER_CELLS + 1], sheet.traits[:HEADER_CELLS]
    boxes = sheet.boxes[: len(cells)].tolist()
    values = {}
    named = traits[:, _IDENTIFYING_AT] & traits[:, [TRAIT["is_caption"]]]
    for index, concept in np.argwhere(named).tolist():
        left, top, right, _ = boxes[index]
        for other in range(index + 1, min(index + 12, len(cells))):
            x0, y0, x1, _ = boxes[other]
            is_after = other == index + 1 and y0 - top < 0.6 and 0 < x0 - right < 12
            is_under = 0.6 < y0 - top < 2 and x0 < right and x1 > left
            if (is_after or is_under) and not cells[other].is_caption:
                values[_IDENTIFYING[concept], cells[index].text] = comparable(cells[other].text)
                break
    return values


def page_feature_table(views: list[PageView]) -> FeatureTable:
    numbers = [(min(view.numbering[0], 3), view.numbering[1] > view.numbering[0]) for view in views]
    blocks = [np.array([view.features for view in views]), np.array(numbers)]
    return FeatureTable(_PAGE_COLUMNS, np.concatenate(blocks, axis=1, dtype=np.float32))


def pair_table(pairs: list[tuple[PageView, PageView]]) -> FeatureTable:
    """Describes the second page of each pair, and how it follows on the first."""
    relations = [_relation(*pair) for pair in pairs]
    before = np.array([first.features for first, _ in pairs])
    foot = _REGIONS.index("foot") * len(TRAITS)
    blocks = [
        np.array([list(relation.values()) for relation in relations]),
        page_feature_table([second for _, second in pairs]).rows,
        before[:, : len(TRAITS)],
        before[:, foot : foot + len(TRAITS)],
    ]
    rows = np.concatenate(blocks, axis=1, dtype=np.float32)
    return FeatureTable(_pair_columns(tuple(relations[0])), rows)


@cache
def _pair_columns(relation: tuple[str, ...]) -> tuple[str, ...]:
    before = (f"{region}.{trait}" for region in ("before", "before_foot") for trait in TRAITS)
    return (*relation, *_PAGE_COLUMNS, *before)


def _relation(before: PageView, page: PageView) -> dict[str, float]:
    (number_before, count_before), (number, count) = before.numbering, page.numbering
    changes: dict[str, float] = {}
    for key in page.captioned.keys() & before.captioned.keys():
        change = Levenshtein.distance(page.captioned[key], before.captioned[key], score_cutoff=3)
        # One misread letter is no change, but in a text layer nothing is misread.
        changes[key[0]] = max(changes.get(key[0], 0), change if page.shape[2] else 4 * bool(change))
    numbers = [changes[concept] for concept in _IDENTIFYING[:4] if concept in changes]
    return {f"changed.{concept}": changes.get(concept, UNTOLD) for concept in _IDENTIFYING} | {
        "changed.number": max(numbers, default=UNTOLD),
        "changed.values": sum([change > 1 for change in changes.values()]) if changes else UNTOLD,
        "new_captions": len(page.captioned.keys() - before.captioned.keys()),
        "is_next_number": number == number_before + 1 and number > 1,
        "ends_numbering": 0 < count_before <= number_before,
        "expects_more": count_before > number_before,
        "same_count": count == count_before if count else -1,
        "same_texts": _share(page.texts, before.texts),
        "same_identifiers": _share(page.identifiers, before.identifiers),
        "same_captioned": _share(page.captioned_identifiers, before.identifiers),
        "same_first": _share(page.first_identifiers, before.identifiers),
        "new_identifiers": len(page.identifiers - before.identifiers),
        "new_captioned": len(page.captioned_identifiers - before.identifiers),
        "same_shape": page.shape[0] == before.shape[0],
        "scale": page.shape[1] / before.shape[1],
        "same_reader": page.shape[2] == before.shape[2],
    }


def _share(these: frozenset[str], those: frozenset[str]) -> float:
    return len(these & those) / len(these) if these else -1
