from datetime import timedelta
from decimal import Decimal

import pyarrow.compute as pc
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from deepform_dagster_tests.ledger.papers import (
    contract,
    credit,
    invoice,
    ledger_of,
    october,
    paper,
    rep_order,
    rows,
    spots_of,
    totals,
)

AMOUNTS = st.integers(1, 10**8).map(lambda cents: Decimal(cents) / 100)
DAYS = st.integers(0, 60).map(lambda days: october(1) + timedelta(days))


@st.composite
def history(draw, number):
    """One buy's papers, and its true totals."""
    start = draw(DAYS)
    buy = {
        "contract_num": str(number),
        "linked_num": f"ECR{number + 26_000_000}",
        "advertiser": draw(st.sampled_from(["A", "B"])),
        "station": draw(st.sampled_from(["WAAA", "KBBB"])),
        "flight_from": start,
        "flight_to": start + timedelta(draw(st.integers(0, 40))),
    }
    versions = draw(st.lists(AMOUNTS, min_size=1, max_size=3)) + draw(st.sampled_from([[], [0]]))
    bills = draw(st.lists(AMOUNTS, max_size=3))
    credits = draw(st.lists(AMOUNTS, max_size=2, unique=True)) if bills else []
    papers = [contract(amount, n, n + 2, **buy) for n, amount in enumerate(versions)]
    papers += [invoice(amount, f"{number}-{n}", **buy) for n, amount in enumerate(bills)]
    papers += [credit(-amount, f"{number}-0", **buy) for amount in credits]
    rep = buy | {"contract_num": str(number + 26_000_000), "linked_num": None}
    extras = [rep_order(draw(AMOUNTS), 7, 1, **rep), paper("disclosure", 1, **buy)]
    papers += draw(st.lists(st.sampled_from(extras), max_size=2))
    return papers, (versions[-1], sum(bills) - sum(credits) if bills else None)


def maybe(*values):
    return st.sampled_from([None, *values])


LINES = [(october(2), october(13), 25), (october(30), october(30), -5)]
SPLIT_LINES = [
    (october(2), october(13), "6.67", {"station": "WAAA"}),
    (None, None, "10.33", {"station": "KBBB"}),
    (october(9), october(27), 3),
]
# Anything at all, from few enough values that they collide.
MUDDLE = st.builds(
    paper,
    st.sampled_from(["contract", "rep_order", "invoice", "credit_memo", "other"]),
    maybe(0, "10.01", 20, -5),
    station=maybe("WAAA", "EAAA", "KBBB", "WAAA+KBBB"),
    contract_num=maybe("11111", "11711", "2222222", "3"),
    linked_num=maybe("11111", "2222222"),
    invoice_num=maybe("11111-1", "11111-2"),
    advertiser=maybe("A", "B"),
    revision_num=maybe("1", "2"),
    revision_date=maybe(october(1), october(2)),
    flight_to=maybe(october(1), october(11), october(27)),
    billing_from=maybe(october(1), october(7)),
    billing_to=maybe(october(9), october(31)),
    net_amount=maybe(None, Decimal(17)),
    estimate_num=maybe("77"),
    lines=st.sampled_from([[], LINES, SPLIT_LINES]),
    filed_on=maybe(october(1), october(2), october(3)),
    needs_review=st.booleans(),
    is_scanned=st.booleans(),
    availability=maybe(None, "withdrawn"),
)


def refiled(papers, data):
    """The same files in another order, under other names, some of them twice."""
    files = [row | {"sha256": f"hash{n}"} for n, row in enumerate(papers)]
    return data.draw(st.permutations(files + data.draw(st.lists(st.sampled_from(files)))))


@settings(max_examples=15)
@given(st.tuples(*map(history, range(5000, 5004))), st.data())
def test_histories_come_to_their_true_totals_however_they_are_filed(histories, data):
    ledger = ledger_of(*refiled([row for papers, _ in histories for row in papers], data))
    found = ledger.buys.sort_by("contract_num").select(["ordered_amount", "invoiced_amount"])
    assert [tuple(row.values()) for row in found.to_pylist()] == [total for _, total in histories]


@settings(max_examples=25)
@given(st.lists(MUDDLE, min_size=5, max_size=14), st.data())
def test_order_and_duplicates_change_nothing_and_every_table_agrees(papers, data):
    ledger, again = ledger_of(*papers), ledger_of(*refiled(papers, data))
    assert totals(again) == totals(ledger)
    assert again.spending == ledger.spending
    for column in ("amount", "needs_review_amount"):
        tables = ledger.buy_weeks, ledger.spending, ledger.sponsors, ledger.stations
        assert {total(table[column]) for table in tables} == {total(ledger.buys[column])}
    steps = rows(ledger.changes.sort_by("step"), "buy_id", "amount_before", "amount_after")
    reached = dict.fromkeys(ledger.buys["buy_id"].to_pylist())
    for buy_id, before, after in steps:
        assert before == reached[buy_id]
        reached[buy_id] = after
    assert reached == dict(rows(ledger.buys, "buy_id", "amount"))
    for measure in ("ordered", "invoiced"):
        counted = ledger.documents.filter(pc.field("counts_as") == measure)["counted_amount"]
        assert total(counted) == total(ledger.buys[f"{measure}_amount"])
        for column in (f"{measure}_amount", f"{measure}_needs_review_amount"):
            assert total(ledger.spending[column]) == total(ledger.buys[column])


@settings(max_examples=15)
@given(st.lists(st.tuples(AMOUNTS, st.none() | AMOUNTS), min_size=1, max_size=6))
def test_amount_is_each_weeks_invoice_or_else_its_order(weeks):
    mondays = [october(5) + timedelta(weeks=n) for n in range(len(weeks))]
    days = [(monday, monday + timedelta(6)) for monday in mondays]
    flight = {"flight_to": days[-1][1]}
    lines = [(*week, ordered) for week, (ordered, _) in zip(days, weeks, strict=True)]
    papers = [contract(sum(line[2] for line in lines), lines=lines, **flight)]
    for n, ((first, last), (_, billed)) in enumerate(zip(days, weeks, strict=True)):
        period = {"billing_from": first, "billing_to": last, "lines": [(first, first, billed)]}
        papers += [invoice(billed, f"507337-{n + 1}", **period, **flight)] if billed else []
    assume(sum(billed or 0 for _, billed in weeks) != papers[0]["gross_amount"])
    expected = [(day, b or a) for day, (a, b) in zip(mondays, weeks, strict=True)]
    assert rows(ledger_of(*papers).spending, "week", "amount") == expected
    assert sorted(rows(spots_of(*papers), "date_from", "amount")) == expected


def total(column):
    return pc.sum(column, min_count=0).as_py()
