from datetime import date
from decimal import Decimal

import pytest

from deepform_dagster_tests.ledger.papers import (
    contract,
    credit,
    invoice,
    ledger_of,
    october,
    rep_order,
    weeks,
)

FIRST, SECOND, THIRD = october(5), october(12), october(19)
THREE_WEEKS = {"flight_to": october(25)}
LINES = [(october(6), october(6), 10), (october(20), october(25), 90)]


def test_line_items_that_add_up_give_the_weeks():
    ledger = ledger_of(contract(100, lines=LINES, **THREE_WEEKS))
    assert weeks(ledger, "ordered_amount") == {FIRST: 10, THIRD: 90}
    assert ledger.spending["is_estimate"].to_pylist() == [False, False]


@pytest.mark.parametrize("lines", [[], LINES[:1], [(None, None, 100)]])
def test_otherwise_the_flight_is_prorated_to_the_cent(lines):
    ledger = ledger_of(contract(100, lines=lines, **THREE_WEEKS))
    third = Decimal("33.33")
    expected = {FIRST: third, SECOND: third, THIRD: Decimal("33.34")}
    assert weeks(ledger, "ordered_amount") == weeks(ledger, "ordered_estimated_amount") == expected
    assert all(ledger.spending["is_estimate"].to_pylist())


def test_most_of_the_lines_give_the_weeks_as_an_estimate():
    ledger = ledger_of(contract(120, lines=LINES, **THREE_WEEKS))
    expected = {FIRST: 12, THIRD: 108}
    assert weeks(ledger, "ordered_amount") == weeks(ledger, "ordered_estimated_amount") == expected


def test_a_few_lines_say_more_than_a_flight_of_the_whole_quarter():
    quarter = {"flight_from": date(2020, 9, 28), "flight_to": date(2020, 12, 27)}
    ledger = ledger_of(rep_order(400, lines=LINES[1:], **quarter))
    assert weeks(ledger, "ordered_estimated_amount") == {THIRD: 400}


def test_a_line_that_crosses_a_monday_is_prorated_alone():
    ledger = ledger_of(contract(50, lines=[LINES[0], (october(9), october(12), 40)]))
    assert weeks(ledger, "ordered_amount") == {FIRST: 40, SECOND: 10}
    assert weeks(ledger, "ordered_estimated_amount") == {FIRST: 30, SECOND: 10}


def test_the_copy_whose_lines_add_up_is_the_one_that_counts():
    copy = rep_order(100, linked_num="507337", lines=LINES)
    assert weeks(ledger_of(contract(100), copy), "ordered_amount") == {FIRST: 10, THIRD: 90}


def test_an_invoice_is_prorated_over_the_part_of_the_flight_that_it_bills():
    bill = invoice(70, billing_from=october(19), billing_to=october(31), **THREE_WEEKS)
    assert weeks(ledger_of(bill), "invoiced_amount") == {THIRD: 70}


def test_a_credit_follows_the_weeks_of_its_invoice():
    ledger = ledger_of(invoice(100, lines=LINES), credit(-10))
    assert weeks(ledger, "invoiced_amount") == {FIRST: 9, THIRD: 81}
    assert weeks(ledger, "invoiced_estimated_amount") == {FIRST: -1, THIRD: -9}


@pytest.mark.parametrize("end", [october(1), october(11).replace(year=2028)])
def test_dollars_with_impossible_dates_are_kept_without_a_week(end):
    assert weeks(ledger_of(contract(5, flight_to=end)), "ordered_amount") == {None: 5}


def test_dollars_that_need_review_are_shown_apart():
    ledger = ledger_of(contract(9), invoice(5, needs_review=True), invoice(3, "507337-2"))
    [row] = ledger.spending.to_pylist()
    assert (row["ordered_needs_review_amount"], row["invoiced_needs_review_amount"]) == (0, 5)
    assert (row["ordered_amount"], row["invoiced_amount"]) == (9, 8)
