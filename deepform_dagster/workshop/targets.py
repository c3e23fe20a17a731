"""Which of a document's candidates its label and its labeled tokens say are right."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.candidates import Candidates, find_candidates
from deepform_dagster.models.cells import sheet_of
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.fields import TYPE_OF_FIELD
from deepform_dagster.values import Value, comparable
from deepform_dagster.workshop.labels.label import Example

MISREAD_SCORE = 0.85  # tokens that match this well are the label as OCR read it
_BAND = re.compile(r"-[AF]M\b")


def main_candidates(example: Example) -> Candidates:
    first, last, kind = example.label.sections[example.label.main]
    return find_candidates([sheet_of(page) for page in example.pages[first - 1 : last]], kind)


def key_of(field: str, value: Value | None) -> str:
    """Gives a key that is equal for values that count as the same. A station's band is optional."""
    return comparable(_BAND.sub("", str(value)) if field == "station" and value else value)


def right_candidates(example: Example, found: Candidates, field: str) -> NDArray[np.bool_] | None:
    """Marks the right candidates. Gives None if the value is printed but is not among them."""
    candidates = found.by_type.get(TYPE_OF_FIELD[field], [])

    def place_of(index: int) -> tuple[Page, Sequence[int]]:
        sheet, words = found.words_of(candidates[index])
        return sheet.page, words

    return right_values(example, field, [each.mention.value for each in candidates], place_of)


def right_values(
    example: Example,
    field: str,
    values: list[Value],
    place_of: Callable[[int], tuple[Page, Sequence[int]]],
) -> NDArray[np.bool_] | None:
    """Marks the values that equal the label or, in a scan, stand on the tokens that match it."""
    label = example.label.values[field]
    keys = [key_of(field, value) for value in values]
    is_right = np.array(keys, dtype=object) == key_of(field, label)
    if label is None or is_right.any():
        return is_right if keys else None
    if not isinstance(label, str) or not any(page.is_ocr for page in example.pages):
        return None
    scores = example.token_scores(label)
    is_marked = scores >= scores.max(initial=MISREAD_SCORE)
    starts = accumulate((len(page.words) for page in example.pages), initial=0)
    first_token = dict(zip(example.pages, starts, strict=False))
    misfits = np.full(len(keys), np.inf)  # in length, since a part of the run is marked too
    for index, key in enumerate(keys if is_marked.any() else []):
        page, words = place_of(index)
        if page.is_ocr and is_marked[first_token[page] + np.array(words)].all():
            misfits[index] = abs(len(key) / max(len(comparable(label)), 1) - 1)
    least = misfits.min(initial=np.inf)
    return np.asarray(misfits == least) if least <= 2 * (1 - MISREAD_SCORE) else None
