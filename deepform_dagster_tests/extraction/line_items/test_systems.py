"""Schedules of radio, cable and agency systems, and of none: each week must get its dollars."""

from datetime import date
from pathlib import Path

import pytest

from deepform_dagster.workshop.line_scores import weeks_of

from .typewriter import typed_rows

_, *_PARTS = Path(__file__).with_name("systems.txt").read_text().split("\n== ")
LAYOUTS = {name: text.split("\n--\n") for name, _, text in (p.partition("\n") for p in _PARTS)}


@pytest.mark.parametrize("is_ocr", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_week_has_its_dollars(layout, is_ocr):
    flight = ("2020-10-05", "2020-10-25")
    rows = typed_rows(*LAYOUTS[layout], gross="700", flight=flight, is_ocr=is_ocr)
    assert weeks_of(rows) == {date(2020, 10, 5): 400, date(2020, 10, 12): 300}
    assert sum(row["spots"] for row in rows if row["rate"] == 100) == 7
