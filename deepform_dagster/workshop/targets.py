"""Which of a document's candidates its label says are right."""

import re

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from deepform_dagster.models.candidates import Candidates, find_candidates
from deepform_dagster.models.cells import sheet_of
from deepform_dagster.schema.fields import TYPE_OF_FIELD
from deepform_dagster.values import Value, comparable
from deepform_dagster.workshop.labels.label import Example

MISREAD_SIMILARITY = 85  # percent: close enough to be the label as OCR read it
_BAND = re.compile(r"-[AF]M\b")


def main_candidates(example: Example) -> Candidates:
    first, last, kind = example.label.sections[example.label.main]
    return find_candidates([sheet_of(page) for page in example.pages[first - 1 : last]], kind)


def key_of(field: str, value: Value | None) -> str:
    """Gives a key that is equal for values that count as the same. A station's band is optional."""
    return comparable(_BAND.sub("", str(value)) if field == "station" and value else value)


def right_candidates(
    found: Candidates, field: str, value: Value | None
) -> NDArray[np.bool_] | None:
    """Marks the right candidates. Gives None if the value is printed but is not among them."""
    keys = [
        key_of(field, each.mention.value) for each in found.by_type.get(TYPE_OF_FIELD[field], [])
    ]
    wanted = key_of(field, value)
    is_right = np.array([key == wanted for key in keys], dtype=bool)
    if value is None or is_right.any():
        return is_right if keys else None
    if keys and isinstance(value, str) and found.sheets[0].page.is_ocr:
        similarity = np.array([fuzz.ratio(key, wanted) for key in keys])
        if similarity.max() >= MISREAD_SIMILARITY:
            return np.asarray(similarity == similarity.max())
    return None
