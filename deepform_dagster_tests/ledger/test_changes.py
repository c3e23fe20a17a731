from decimal import Decimal

from deepform_dagster_tests.ledger.papers import (
    contract,
    credit,
    invoice,
    ledger_of,
    october,
    rep_order,
    rows,
)


def on(day):
    return {"filed_on": october(day)}


def withdrawn(day):
    return {"availability": "withdrawn", "withdrawn_on": october(day)}


def story(*papers):
    changes = ledger_of(*papers).changes.sort_by("step")
    events = rows(changes, "changed_on", "change", "amount_before", "amount_after")
    return [(day.day, *rest) for day, *rest in events]


def test_each_document_that_makes_a_difference_is_an_event():
    assert story(
        rep_order(50, 0, linked_num="507337", **on(1)),
        contract(50, 0, **on(2)),
        contract(80, 1, **on(3)),
        contract(80, 1, **on(4)),
        contract(60, 2, **on(5)),
        invoice(60, **on(20)),
        credit(-5, **on(25)),
    ) == [
        (1, "new", None, 50),
        (3, "increased", 50, 80),
        (5, "reduced", 80, 60),
        (20, "invoiced", 60, 60),
        (25, "reduced", 60, 55),
    ]


def test_a_cancellation_on_the_day_of_the_order_is_still_told():
    assert story(contract(0, 1, **on(1)), contract(50, 0, **on(1))) == [
        (1, "new", None, 50),
        (1, "cancelled", 50, 0),
    ]


def test_an_order_and_its_net_twin_of_one_day_are_one_event():
    twin = rep_order(None, net_amount=Decimal(85), **on(1))
    assert story(twin, contract(100, **on(1))) == [(1, "new", None, 100)]


def test_an_old_version_that_is_filed_late_changes_nothing():
    assert story(contract(80, 1, **on(1)), contract(50, 0, **on(9))) == [(1, "new", None, 80)]


def test_a_withdrawal_is_told_on_its_own_day():
    assert story(contract(50, 0, **on(1)), contract(80, 1, **on(2), **withdrawn(7))) == [
        (1, "new", None, 50),
        (2, "increased", 50, 80),
        (7, "withdrawn", 80, 50),
    ]
    assert story(contract(50, **on(1), **withdrawn(7)))[1:] == [(7, "withdrawn", 50, 50)]
    assert story(contract(50, **on(1), **withdrawn(7)), contract(50, **on(2)))[1:] == []


def test_the_newest_event_comes_first_and_cites_its_document():
    ledger = ledger_of(contract(5, 0, source="a", **on(1)), contract(7, 1, source="b", **on(2)))
    assert rows(ledger.changes, "file_id", "url", "call_sign") == [
        ("f1", "b", "WAAA"),
        ("f0", "a", "WAAA"),
    ]
    assert rows(ledger.buys, "first_filed", "last_filed", "url") == [(october(1), october(2), "b")]
