"""From a splitter's page-by-page opinion to the documents in a file."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from deepform_dagster.models.cells import Sheet
from deepform_dagster.models.interface import Classifier
from deepform_dagster.models.page_features import is_blank
from deepform_dagster.schema.kinds import KINDS, Section

LATER_PAGE_WEIGHT = 0.3  # a first page says most about a document's kind
FORM_ODDS = 4  # against a boundary between two pages of forms or letters
LEAST_AGREEMENT = 0.05  # the chance that two pages are of one kind is not trusted below this
_IS_FORM = np.array([kind in ("disclosure", "other") for kind in KINDS])


class FoundSection(NamedTuple):
    section: Section
    kind_confidence: float
    extent_confidence: float  # that it starts and ends where we say


def find_sections(sheets: list[Sheet], splitter: Classifier) -> list[FoundSection]:
    """Splits a file into documents. Blank pages belong to the document before them."""
    printed = [index for index, sheet in enumerate(sheets) if not is_blank(sheet)]
    if not printed:
        return [FoundSection(Section(1, len(sheets), "other"), 0.0, 1.0)]
    starts, kinds = splitter.classify([sheets[index] for index in printed])
    # Pages of unlike kinds are seldom one document. But the pages of one form differ from each
    # other as much as from another form's.
    kind, before = kinds.argmax(axis=1), np.arange(-1, len(kinds) - 1)
    is_same_form = (kind == kind[before]) & _IS_FORM[kind]
    agreement = (kinds * kinds[before]).sum(axis=1)
    against = np.where(is_same_form, FORM_ODDS, np.maximum(agreement, LEAST_AGREEMENT))
    starts = starts / (starts + against * (1 - starts))
    starts[0] = 1
    sureness = np.maximum(starts, 1 - starts)
    first_pages = [1, *(index + 1 for index in printed[1:]), len(sheets) + 1]
    found = []
    for start, end in pairwise([*np.flatnonzero(starts > 0.5).tolist(), len(printed)]):
        chances = kinds[start]
        if end - start > 1:
            chances = chances * kinds[start + 1 : end].mean(axis=0) ** LATER_PAGE_WEIGHT
        section = Section(first_pages[start], first_pages[end] - 1, KINDS[chances.argmax()])
        kind_confidence = float(chances.max() / chances.sum())
        found.append(FoundSection(section, kind_confidence, float(sureness[start : end + 1].min())))
    return found
