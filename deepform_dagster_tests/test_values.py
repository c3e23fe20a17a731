from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.values import (
    comparable,
    find_dates,
    find_short_ranges,
    monday_of,
    parse_amount,
    parse_date,
)

DAYS = st.dates(date(1990, 1, 1), date(2069, 12, 31))
AMOUNTS = st.decimals("0.01", "99999999.99", places=2)
STYLES = ["%m/%d/%y", "%m/%d/%Y", "%Y-%m-%d", "%m-%d-%Y", "%b%d/%y", "%B %d, %Y", "%d-%b-%y"]


@given(DAYS, st.sampled_from(STYLES))
def test_a_date_is_read_in_every_style(day, style):
    assert parse_date(day.strftime(style)) == day


@given(DAYS, DAYS, st.sampled_from(STYLES), st.sampled_from([" - ", " to ", " thru "]))
def test_both_ends_of_a_range_are_found(start, end, style, dash):
    text = f"Flight: {start.strftime(style)}{dash}{end.strftime(style)}"
    assert [day for day, _, _ in find_dates(text)] == [start, end]


@given(
    st.dates(date(1991, 1, 1), date(2068, 1, 1)),
    st.integers(0, 300).map(timedelta),
    st.sampled_from([("%m/%d", "%m/%d/%y"), ("%b %d", "%b %d, %Y"), ("%b%d", "%b%d/%y")]),
    st.sampled_from(["-", " - ", " to "]),
)
def test_a_range_may_give_its_year_once(start, length, styles, dash):
    text = start.strftime(styles[0]) + dash + (start + length).strftime(styles[1])
    assert [day for day, _, _ in find_short_ranges(text)] == [start, start + length]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("October 5-11, 2020", [date(2020, 10, 5), date(2020, 10, 11)]),
        ("10/05/20-10/11/20", []),
        ("Oct05/20 - Oct11/20", []),
        ("09/02-09/07", []),
        ("October 11-5, 2020", []),
    ],
)
def test_a_range_may_give_its_month_once_and_a_full_one_is_not_short(text, days):
    assert [day for day, _, _ in find_short_ranges(text)] == days


@pytest.mark.parametrize("text", ["03/05/2", "13/01/20", "02/30/20", "1/6", "May 2020", ""])
def test_what_is_not_a_whole_date_is_none(text):
    assert parse_date(text) is None


@pytest.mark.parametrize("text", ["October 5-11, 2020", "OCT05-OCT09"])
def test_the_last_day_of_a_range_is_no_year(text):
    assert list(find_dates(text)) == []


@given(AMOUNTS, st.sampled_from(["{:,}", "${:,}", "$ {:,}", "{}"]))
def test_an_amount_is_read_to_the_cent(amount, style):
    assert parse_amount(style.format(amount)) == amount


@given(AMOUNTS, st.sampled_from(["(${:,})", "-${:,}", "$-{:,}", "$({:,})", "{:,}-", "{:,} CR"]))
def test_a_credit_is_negative(amount, style):
    assert parse_amount(style.format(amount)) == -amount


@pytest.mark.parametrize("text", ["$5,950,00", "$5.950.00", "$5,950:00", "$5,950"])
def test_marks_that_ocr_confuses_are_told_by_their_digits(text):
    assert parse_amount(text) == Decimal("5950.00")


@pytest.mark.parametrize("text", ["10:30", "1931604-1", "$", "1,23,456", "NaN"])
def test_what_is_not_an_amount_is_none(text):
    assert parse_amount(text) is None


@given(st.text())
def test_no_text_raises(text):
    assert parse_amount(text) is None or any(map(str.isdigit, text))
    assert all(parse_date(text[start:end]) == day for day, start, end in find_dates(text))


def test_values_compare_without_case_or_punctuation():
    assert comparable("Acme PAC, Inc.") == comparable("ACME PAC INC") != comparable("Acme PAC")
    assert comparable(Decimal(5)) == comparable(Decimal("5.00")) != comparable(Decimal(-5))


@given(DAYS)
def test_a_week_starts_on_the_monday_before(day):
    assert monday_of(day).weekday() == 0
    assert 0 <= (day - monday_of(day)).days < 7
