from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.extraction.line_items import read_schedule
from deepform_dagster.extraction.line_items.days import Days
from deepform_dagster.extraction.line_items.weeks import Share, spread
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples.filing import random_filing
from deepform_dagster.schema.documents import LINE_ITEMS
from deepform_dagster.values import monday_of

from .test_invoices import LOG
from .test_orders import NESTED_CONTINUED, PLAIN
from .typewriter import typed_rows


def comparable(row):
    weeks = monday_of(row["date_from"]), monday_of(row["date_to"])
    figures = row["spots"], row["rate"], row["amount"], row["length_seconds"]
    return row["program"].lower(), *weeks, *figures


@pytest.mark.parametrize("form", ["contract", "rep_order", "invoice"])
@pytest.mark.parametrize("seed", range(15))
def test_generated_layouts(form, seed):
    filing = random_filing(seed, form=form)
    wanted = map(filing.label.values.get, ("gross_amount", "flight_from", "flight_to"))
    rows = read_schedule(read_pdf(filing.pdf)).rows(*wanted)
    assert list(map(comparable, rows)) == list(map(comparable, filing.line_items))


@given(
    first=st.dates(date(2012, 1, 1), date(2030, 1, 1)),
    length=st.integers(0, 60),
    spots=st.integers(1, 30),
    days=st.none() | st.builds(Days, st.tuples(*[st.integers(0, 2)] * 7), st.booleans()),
    per_week=st.none() | st.integers(0, 5),
)
def test_spreading_keeps_every_spot_inside_its_line(first, length, spots, days, per_week):
    last = first + timedelta(length)
    shares = spread(Share(first, last, spots), days, per_week)
    assert sum(share.spots for share in shares) == spots
    assert all(first <= share.first <= share.last <= last and share.spots for share in shares)
    if len(shares) > 1:
        assert all(monday_of(share.first) == monday_of(share.last) for share in shares)


SCRAPS = [
    "",
    " ",
    "\n",
    "-",
    "$",
    "0",
    "99999",
    "2/29",
    "10/5  10/6",
    "(",
    "|",
    ":",
    "M  T  W",
    "é",
]


@given(
    text=st.sampled_from([PLAIN, NESTED_CONTINUED, LOG]),
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(SCRAPS))),
    is_ocr=st.booleans(),
)
def test_a_damaged_table_still_gives_rows_that_can_be_stored(text, edits, is_ocr):
    for place, length, scrap in edits:
        start = int(place * len(text))
        text = text[:start] + scrap + text[start + length :]
    rows = typed_rows(text, is_ocr=is_ocr)
    stored = LINE_ITEMS.from_rows([row | {"file_id": "a", "first_page": 1} for row in rows])
    assert stored.num_rows == len(rows)
    assert all(row["date_from"] <= row["date_to"] for row in rows if row["date_from"])
