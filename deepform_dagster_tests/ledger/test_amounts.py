from decimal import Decimal

import pytest

from deepform_dagster_tests.ledger.papers import (
    contract,
    credit,
    filed_by,
    invoice,
    ledger_of,
    october,
    rep_order,
    rows,
    spots_of,
    weeks,
)

FIRST, SECOND, THIRD = october(5), october(12), october(19)
FLIGHT = {"flight_to": october(25)}
LINES = [(FIRST, october(11), 70), (SECOND, october(18), 140), (THIRD, october(25), 210)]
ORDER = contract(420, lines=LINES, **FLIGHT)


def bill(amount, first, last, number="507337-1", **fields):
    days = {"billing_from": october(first), "billing_to": october(last)}
    return invoice(amount, number, **FLIGHT | days | fields)


AMOUNTS = {
    "an order alone": ([ORDER], 420, "ordered"),
    "an invoice alone": ([bill(60, 5, 11)], 60, "invoiced"),
    "a flight that is all invoiced": ([ORDER, bill(400, 1, 31)], 400, "invoiced"),
    "its first week invoiced": ([ORDER, bill(60, 5, 11)], 410, "mixed"),
    "its middle week not invoiced": (
        [ORDER, bill(60, 5, 11), bill(200, 19, 25, "507337-3")],
        400,
        "mixed",
    ),
    "a period that ends within a line": ([ORDER, bill(100, 1, 14)], 390, "mixed"),
    "a credit, which covers no days": ([ORDER, bill(60, 5, 11), credit(-10)], 400, "mixed"),
    "an invoice for nothing": ([ORDER, bill(0, 5, 11)], 350, "mixed"),
    "a cancellation": ([contract(0)], 0, "ordered"),
    "a cancellation after a week aired": ([contract(0, **FLIGHT), bill(60, 5, 11)], 60, "invoiced"),
    "an order with no lines": ([contract(300, **FLIGHT), bill(60, 5, 11)], 260, "mixed"),
    "a prorated rest stays within the order": (
        [contract(300, **FLIGHT), bill(250, 5, 11)],
        300,
        "mixed",
    ),
    "an invoice for the whole order, whatever its dates": (
        [ORDER, bill(420, 5, 11)],
        420,
        "invoiced",
    ),
    "a last week that sticks out of the flight": (
        [ORDER | {"flight_to": october(20)}, bill(400, 5, 20)],
        400,
        "invoiced",
    ),
    "an invoice that prints the order's flight but no period": (
        [ORDER, invoice(60, lines=[(october(6), october(6), 60)], **FLIGHT)],
        410,
        "mixed",
    ),
    "a billing period whose start was not read": (
        [ORDER, bill(400, 5, 25, billing_from=None)],
        400,
        "invoiced",
    ),
    "an invoice with no dates": (
        [ORDER, invoice(60, flight_from=None, flight_to=None)],
        420,
        "mixed",
    ),
    "an order with no dates": (
        [contract(300, flight_from=None, flight_to=None), bill(60, 5, 11)],
        300,
        "mixed",
    ),
    "no total": ([contract(None, is_scanned=True)], None, None),
}


@pytest.mark.parametrize("case", AMOUNTS)
def test_amount_is_invoiced_where_invoices_cover_and_ordered_elsewhere(case):
    papers, amount, basis = AMOUNTS[case]
    ledger = ledger_of(*papers)
    assert rows(ledger.buys, "amount", "amount_basis") == [(amount, basis)]
    assert rows(ledger.sponsors, "amount") == rows(ledger.stations, "amount") == [(amount,)]
    assert sum(weeks(ledger, "amount").values()) == (amount or 0)


def test_each_week_says_what_it_rests_on_and_is_blank_where_nothing_was_filed():
    ledger = ledger_of(ORDER, bill(60, 5, 18, lines=[(october(6), october(6), 60)]))
    assert rows(ledger.spending, "amount", "amount_basis", "ordered_amount", "invoiced_amount") == [
        (60, "invoiced", 70, 60),
        (0, "invoiced", 140, None),
        (210, "ordered", 210, None),
    ]


def test_only_the_part_of_an_order_that_counts_needs_review():
    ledger = ledger_of(ORDER | {"needs_review": True}, bill(60, 5, 11))
    assert rows(ledger.buys, "needs_review_amount") == [(350,)]
    assert weeks(ledger, "needs_review_amount") == {SECOND: 140, THIRD: 210}


def test_spots_are_the_aired_lines_and_the_ordered_ones_that_no_invoice_covers():
    aired = [
        (october(6), october(6), rate, {"rate": Decimal(rate), "length_seconds": seconds})
        for rate, seconds in ((10, 15), (50, 60), (5, None))
    ]
    superseded = contract(999, 0, lines=[(FIRST, FIRST, 999)], **FLIGHT)
    spots = spots_of(superseded, ORDER | {"revision_num": "1"}, bill(65, 5, 11, lines=aired))
    assert rows(spots, "amount", "amount_basis", "rate_per_30s") == [
        (140, "ordered", None),
        (210, "ordered", None),
        (10, "invoiced", 20),
        (50, "invoiced", 25),
        (5, "invoiced", None),
    ]
    assert set(rows(spots, "sponsor", "call_sign")) == {("Ada Quill for Senate", "WAAA")}


def test_a_credits_spots_are_below_zero_however_they_are_printed():
    lines = [(FIRST, FIRST, 5)]
    assert rows(spots_of(invoice(5, lines=lines), credit(5, lines=lines)), "amount") == [
        (5,),
        (-5,),
    ]


def test_a_spot_says_whether_its_documents_lines_add_up():
    bill = invoice(100, lines=[(october(6), october(6), 120)], lines_add_up=False)
    assert rows(spots_of(bill), "lines_add_up") == [(False,)]


def test_a_cancelled_order_has_no_spots():
    assert not spots_of(contract(0, lines=LINES))


def at(station, week, amount):
    return week, week.replace(day=week.day + 6), amount, {"station": station}


GROUP = {"station": "KAAA-FM+KBBB-FM", "flight_to": october(18)}
GROUP_LINES = [at("KAAA-FM", FIRST, 10), at("KAAA-FM", SECOND, 20), at("KBBB-FM", FIRST, 70)]
GROUP_ORDER = contract(100, lines=GROUP_LINES, **GROUP)


def test_each_station_of_an_order_gets_its_own_dollars():
    filers = (filed_by(f"{name}-FM", name, "FM") for name in ("KAAA", "KBBB"))
    papers = [GROUP_ORDER | filer for filer in filers]
    ledger = ledger_of(*papers)
    assert rows(ledger.buys, "station", "call_sign", "amount") == [("KAAA-FM+KBBB-FM", None, 100)]
    each = [("KAAA-FM", 10), ("KAAA-FM", 20), ("KBBB-FM", 70)]
    assert rows(ledger.spending, "call_sign", "amount") == each
    assert rows(spots_of(*papers), "call_sign", "amount") == each
    assert rows(ledger.stations, "call_sign", "amount", "files_read") == [
        ("KAAA-FM", 30, 1),
        ("KBBB-FM", 70, 1),
    ]


def test_a_joint_order_is_not_named_for_the_one_station_that_is_known():
    ledger = ledger_of(GROUP_ORDER | filed_by("KAAA-FM", "1", "FM"))
    assert rows(ledger.buys, "facility_id") == [(None,)]


def test_one_stations_invoice_leaves_the_others_order_standing():
    papers = GROUP_ORDER, bill(25, 5, 18, station="KAAA-FM")
    assert rows(ledger_of(*papers).stations, "call_sign", "amount") == [
        ("KAAA-FM", 25),
        ("KBBB-FM", 70),
    ]
    assert rows(spots_of(*papers), "call_sign", "amount") == [("KBBB-FM", 70)]


def test_two_stations_can_bill_their_parts_under_one_number():
    bills = bill(25, 5, 18, station="KAAA-FM"), bill(60, 5, 18, station="KBBB-FM")
    assert rows(ledger_of(GROUP_ORDER, *bills).stations, "amount") == [(25,), (60,)]


def own_papers(paper):
    """An agency's order for the group, printed last, and a paper from each station."""
    common = {"estimate_num": "77", "flight_to": october(18), "revision_date": october(1)}
    return (
        rep_order(100, lines=GROUP_LINES, **common | GROUP | {"revision_date": october(2)}),
        paper(30, station="KAAA-FM", **common),
        paper(70, station="KBBB-FM", contract_num="881000", **common),
    )


def test_an_agencys_joint_order_is_not_added_to_the_stations_contracts():
    assert rows(ledger_of(*own_papers(contract)).stations, "amount") == [(30,), (70,)]


def test_an_agencys_joint_order_with_each_stations_invoice_needs_review():
    ledger = ledger_of(*own_papers(lambda amount, **more: invoice(amount, str(amount), **more)))
    assert all("unlinked_rep_order" in doubts for [doubts] in rows(ledger.buys, "doubts"))


def test_a_groups_invoice_is_shared_as_its_order_was():
    ledger = ledger_of(GROUP_ORDER, bill(50, 5, 18, **GROUP))
    assert rows(ledger.stations, "amount") == [(15,), (35,)]
    assert weeks(ledger, "estimated_amount") == weeks(ledger, "amount")


def test_a_cable_orders_zones_are_told_apart_even_without_dates():
    zones = [(None, None, 30, {"station": "0456"}), (None, None, 70, {"station": "0457"})]
    ledger = ledger_of(contract(100, station=None, lines=zones, **filed_by(None, "001", "CABLE")))
    assert rows(ledger.spending, "station", "week", "amount") == [
        ("0456", FIRST, 30),
        ("0457", FIRST, 70),
    ]


def test_shares_of_lines_that_do_not_add_up_need_review():
    ledger = ledger_of(contract(400, lines=GROUP_LINES, **GROUP))
    assert rows(ledger.stations, "amount", "needs_review_amount")[:2] == [(120, 120), (280, 280)]


def test_a_stations_own_channels_are_not_split():
    lines = [at("WAAA", FIRST, 30), at("EAAA", FIRST, 70)]
    ledger = ledger_of(contract(100, lines=lines, **filed_by("WAAA", "1", "TV")))
    assert rows(ledger.spending, "call_sign", "amount") == [("WAAA", 100)]
