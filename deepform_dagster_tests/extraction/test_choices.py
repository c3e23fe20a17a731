from decimal import Decimal

import numpy as np
import pytest

from deepform_dagster.extraction.choices import choose
from deepform_dagster.models.candidates import find_candidates
from deepform_dagster.models.cells import sheet_of
from deepform_dagster_tests.models.pages import page_of


@pytest.mark.parametrize(("lines", "gross"), [(850, 850), (1000, None)])
def test_the_usual_net_of_the_lines_is_not_taken_for_the_gross(lines, gross):
    found = find_candidates([sheet_of(page_of("Total     $850.00"))], "contract")
    choices = choose(found, {"gross_amount": np.array([2.0])}, {Decimal(lines)})
    assert choices["gross_amount"][0].value == gross
