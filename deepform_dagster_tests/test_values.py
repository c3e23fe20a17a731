from datetime import date, time, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.values import (
    comparable,
    find_amounts,
    find_dates,
    find_short_ranges,
    monday_of,
    parse_amount,
    parse_date,
    parse_slot,
    parse_time,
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


@pytest.mark.parametrize("text", ["$1,325.00 cr", "1,325.00Cr", "\N{MINUS SIGN}1 325.00"])
def test_a_credit_as_people_print_or_type_it(text):
    assert parse_amount(text) == Decimal("-1325.00")


def test_amounts_are_found_in_text_with_their_signs():
    found = find_amounts("Gross $1,325.00 cr on 3 spots, 15.00% off, $9 ,400.00 credit card")
    assert [amount for amount, _, _ in found] == [-1325, 9400]


@given(st.times(), st.sampled_from(["%H:%M", "%H:%M:%S", "%I:%M %p", "%-I%M%p", "%I:%M:%S%p"]))
def test_a_time_is_read_in_every_style(moment, style):
    assert parse_time(moment.strftime(style)) == time(moment.hour, moment.minute)


@pytest.mark.parametrize(
    ("text", "slot"),
    [
        ("5a-6a", "05:00-06:00"),
        ("530-7am", "05:30-07:00"),
        ("11-1p", "11:00-13:00"),
        ("11-12N", "11:00-12:00"),
        ("10p-1035", "22:00-22:35"),
        ("1135P-1237XM", "23:35-00:37"),
        ("7p to Midnight", "19:00-00:00"),
        ("20:00-24:00", "20:00-00:00"),
        ("09:00-16:00", "09:00-16:00"),
        ("06:00:00a to 03:00:00p", "06:00-15:00"),
        ("5a-5a", "05:00-05:00"),
    ],
)
def test_a_slot_has_two_times(text, slot):
    assert "{:%H:%M}-{:%H:%M}".format(*parse_slot(text)) == slot


@given(st.text("0123456789:.-apmnto "))
def test_no_time_raises(text):
    assert not (parse_slot(text) and parse_time(text))
