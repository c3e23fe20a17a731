"""What the splitter sees of a page, alone and beside the page before it."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.cells import TRAIT, Sheet

HEADER_CELLS = 70
TITLE_CELLS = 16
TITLE_WORDS = 4
LETTERHEAD_CELLS = 4
BLANK_WORDS = 6
_PAGE_NUMBER = re.compile(
    r"\b(?:page|pg)\b\W{0,3}(\d{1,3}|[Il](?= of))\b(?: ?(?:of|/) ?(\d{1,3})\b(?!/))?", re.IGNORECASE
)

_BARE_PAGE_NUMBER = re.compile(r"(?<!\S)(\d\d?) of (\d\d?)(?!\S)")


class PageView(NamedTuple):
    features: NDArray[np.float32]
    numbering: tuple[int, int]
    texts: frozenset[str]  # of its header's cells
    identifiers: frozenset[str]
    captioned_identifiers: frozenset[str]
    first_identifiers: frozenset[str]
    shape: tuple[float, float, bool]


def is_blank(sheet: Sheet) -> bool:
    """The back of a sheet still yields a footer, or specks and marks that show through."""
    words, confidences = sheet.page.words, sheet.page.confidences
    if len(words) > 10 * BLANK_WORDS:
        return False
    legible = [word for word, sure in zip(words, confidences, strict=True) if sure > 0.8]
    return sum(len(word) > 2 for word in legible) < BLANK_WORDS


def page_numbering(sheet: Sheet) -> tuple[int, int]:
    """The n and m of "Page n of m", each 0 where it is not printed."""
    for index in np.flatnonzero(sheet.traits[:, TRAIT["page"]]).tolist():
        first = sheet.first_words[index]
        if match := _PAGE_NUMBER.search(" ".join(sheet.page.words[first : first + 8])):
            number = int(match[1]) if match[1].isdigit() else 1  # OCR reads a lone 1 as a letter
            return number, int(match[2] or 0)
    boxed = [cell for cell in sheet.cells[:HEADER_CELLS] if cell.shape == "9 of 9"]
    margins = " ".join([cell.text for cell in sheet.cells[:TITLE_CELLS] + sheet.cells[-4:] + boxed])
    match = _BARE_PAGE_NUMBER.search(margins)
    return (int(match[1]), int(match[2])) if match else (0, 0)


def view_of(sheet: Sheet) -> PageView:
    traits, header = sheet.traits, sheet.cells[:HEADER_CELLS]
    heights = sheet.boxes[:, 3] - sheet.boxes[:, 1]
    captions = traits[traits[:, TRAIT["is_caption"]] > 0]
    number, count = numbering = page_numbering(sheet)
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
            [min(number, 3), count > number, words, words / max(len(traits), 1)],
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
        numbering,
        frozenset([cell.text for cell in header]),
        frozenset([key for key, _ in identifiers]),
        frozenset([key for key, is_captioned in identifiers if is_captioned]),
        frozenset([key for key, _ in identifiers[:2]]),
        (round(sheet.page.width / sheet.page.height, 1), sheet.page.line_height, sheet.page.is_ocr),
    )


_ORDER_WORDS = [TRAIT[concept] for concept in ("contract", "order", "invoice")]


def pair_features(before: PageView, page: PageView) -> NDArray[np.float32]:
    (number_before, count_before), (number, count) = before.numbering, page.numbering
    relation = [
        number == number_before + 1 and number > 1,
        0 < count_before <= number_before,
        count_before > number_before,
        count == count_before if count else -1,
        _share(page.texts, before.texts),
        _share(page.identifiers, before.identifiers),
        _share(page.captioned_identifiers, before.identifiers),
        _share(page.first_identifiers, before.identifiers),
        len(page.identifiers - before.identifiers),
        len(page.captioned_identifiers - before.identifiers),
        page.shape[0] == before.shape[0],
        page.shape[1] / before.shape[1],
        page.shape[2] == before.shape[2],
    ]
    traits = len(TRAIT)
    return np.concatenate([relation, page.features, before.features[:traits]], dtype=np.float32)


def _share(these: frozenset[str], those: frozenset[str]) -> float:
    return len(these & those) / len(these) if these else -1
