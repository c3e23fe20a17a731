"""The traps of real filings. Amounts are the corpus's labels, rows are as the pages print them."""

from collections import Counter
from datetime import date
from decimal import Decimal

import pytest

from deepform_dagster.extraction.line_items import read_schedule
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.values import monday_of

from .typewriter import brief


@pytest.fixture
def rows_of(corpus_pdf):
    """Without the gross, so that the first reading has to be the right one."""
    return lambda prefix: read_schedule(read_pdf(corpus_pdf(prefix).read_bytes())).rows(
        None, None, None
    )


@pytest.mark.parametrize(
    ("prefix", "gross"),
    [
        pytest.param("05f4795c", 4190, id="invoice with lines, weeks, spots and makegoods"),
        pytest.param("46b80952", 90920, id="struck-out rates"),
        pytest.param("4add49ba", 2285, id="second spot of a pair has no date"),
        pytest.param("738d52f6", 1555, id="a pre-empted row just below an aired one"),
        pytest.param("12c8b293", 11825, id="credited spots in a contract"),
        pytest.param("KARE_140", 30850, id="lines repeated after page breaks, a repriced spot"),
        pytest.param("6a06e1cb", 290, id="pre-empted line with a blank total"),
        pytest.param("0179ed96", 985, id="monthly summary in the letterhead"),
        pytest.param("030f7df7", 20400, id="rates that wrap, old counts beside new"),
        pytest.param("0458e5e4", 2120, id="grid continued on the next page"),
        pytest.param("c55fb5ec", 50, id="transaction history after a grid"),
        pytest.param("7b9c8208", 165, id="makegood lines and emptied lines"),
        pytest.param("417528", 9400, id="space before the thousands comma"),
        pytest.param("433156", 208150, id="rates without a dollar sign or cents"),
    ],
)
def test_lines_add_up_to_the_gross(rows_of, prefix, gross):
    rows = rows_of(prefix)
    assert sum(row["amount"] for row in rows) == gross
    assert all(row["spots"] * row["rate"] == row["amount"] for row in rows)


def test_an_aired_spot(rows_of):
    row = rows_of("00a83bbc")[0]
    assert (row["program"], row["date_from"], row["air_time"]) == (
        "Fox 9 AM News at 6am",
        date(2020, 2, 19),
        "6:27 AM",
    )
    assert (row["length_seconds"], row["ad_id"], row["rate"]) == (30, "MRBPBA3037EH", 550)


def test_a_daily_grid_falls_into_two_weeks(rows_of):
    weeks = Counter()
    for row in rows_of("05a53fa5"):
        weeks[monday_of(row["date_from"])] += row["amount"]
    assert weeks == {date(2020, 5, 18): 1725, date(2020, 5, 25): 4300}


def test_a_week_that_starts_on_friday_is_split_at_monday(rows_of):
    assert brief(rows_of("12460ee7")[:2]) == ["05/08-05/08 1x50", "05/12-05/14 3x50"]


def test_a_cancelled_order_has_no_rows(rows_of):
    assert rows_of("147c8d3e") == []


def test_a_printout_of_changes_is_not_filled_up_to_its_total(corpus_pdf):
    schedule = read_schedule(read_pdf(corpus_pdf("51bda07c").read_bytes()))
    rows = schedule.rows(Decimal(22750), date(2019, 12, 30), date(2020, 3, 29))
    assert sum(row["amount"] for row in rows) == 9600


def test_a_missed_spot_leaves_the_week_that_its_makegood_names(rows_of):
    expected = ["04/16-04/17 2x125", "04/20-04/20 1x125", "04/18-04/18 1x125"]
    assert brief(rows_of("0dc85e6e")[:3]) == expected
