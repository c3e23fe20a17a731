from types import SimpleNamespace

import numpy as np
import pytest

from deepform_dagster.models.cells import sheet_of
from deepform_dagster.models.page_features import page_numbering
from deepform_dagster.models.sections import find_sections
from deepform_dagster.schema.kinds import KINDS
from deepform_dagster_tests.models.pages import page_of


@pytest.mark.parametrize(
    ("kinds", "chance", "first_pages"),
    [
        (["contract", "contract"], 0.3, [1]),
        (["contract", "disclosure"], 0.3, [1, 2]),
        (["contract", "disclosure"], 0.01, [1]),
        (["contract", "contract"], 0.7, [1, 2]),
        (["disclosure", "disclosure"], 0.7, [1]),
    ],
)
def test_the_kinds_of_two_pages_weigh_on_a_boundary(kinds, chance, first_pages):
    chances = np.eye(len(KINDS))[list(map(KINDS.index, kinds))] * 0.994 + 0.001
    splitter = SimpleNamespace(classify=lambda sheets: (np.full(2, chance), chances))
    sheets = [sheet_of(page_of("word " * 20))] * 2
    assert [each.section.first_page for each in find_sections(sheets, splitter)] == first_pages


@pytest.mark.parametrize(
    ("text", "numbering"),
    [
        ("Page 2 of 3", (2, 3)),
        ("Page I of 3", (1, 3)),
        ("Page: 4", (4, 0)),
        ("Cell\n" * 30 + "2 of 2\n" + "Cell\n" * 30, (2, 2)),
        ("Page I said", (0, 0)),
    ],
)
def test_page_numbers(text, numbering):
    assert page_numbering(sheet_of(page_of(text))) == numbering
