from datetime import UTC, date, datetime

import pytest

from deepform_dagster_tests.ledger.papers import (
    contract,
    credit,
    invoice,
    ledger_of,
    october,
    paper,
    rep_order,
    totals,
)

OTHER = {"advertiser": "Bridges PAC"}
UNNUMBERED = {"contract_num": None}
WITHDRAWN = {"availability": "withdrawn"}
ONE_FILE = {"file_id": "bundle", "sha256": "bundle"}


def uploaded(day, hour=9):
    return {"uploaded_at": datetime(2020, 9, day, hour, tzinfo=UTC)}


def filed_by(call_sign, facility_id):
    return {"call_sign": call_sign, "facility_id": facility_id}


def billing(first, last):
    return {"flight_to": october(25), "billing_from": october(first), "billing_to": october(last)}


SURE = {
    "an order and its invoices": (
        [contract(100), invoice(60), invoice(50, "507337-2")],
        [(100, 110)],
    ),
    "revision numbers compare as numbers": ([contract(5, 9), contract(3, 10)], [(3, None)]),
    "a reprint of an old revision": ([contract(5, 1, 20), contract(3, 2, 10)], [(3, None)]),
    "revisions told by date": ([contract(5, day=2), contract(3, day=1)], [(5, None)]),
    "revisions told through a third": (
        [contract(1, day=1), contract(2, 1, 5), contract(3, 2)],
        [(3, None)],
    ),
    "revisions told by upload day": (
        [contract(5, **uploaded(1)), contract(7, **uploaded(3)), contract(5, **uploaded(9))],
        [(7, None)],
    ),
    "a cancellation": ([contract(5, 0), contract(0, 1)], [(0, None)]),
    "a rep's later cancellation": (
        [contract(5, 3, 1), rep_order(0, 1, 2, linked_num="507337")],
        [(0, None)],
    ),
    "a rep's number with a prefix": (
        [contract(7, 0, 2, linked_num="ECR26773404"), rep_order(5, 4, 1)],
        [(7, None)],
    ),
    "a rep's number with zeros, on an invoice only": (
        [invoice(7, linked_num="026773404"), rep_order(5)],
        [(5, 7)],
    ),
    "a rep's order printed late but never revised": (
        [contract(5, 0, 1), contract(7, 1, 2), rep_order(5, 0, 9, linked_num="507337")],
        [(7, None)],
    ),
    "a rep's order that was read as a contract": (
        [contract(7, 0, 2), contract(5, 4, 1, contract_num="26773404", linked_num="507337")],
        [(7, None)],
    ),
    "a rep's order with no link but the same money": ([contract(5), rep_order(5)], [(5, None)]),
    "a rep's order split between two contracts": (
        [
            contract(5, 0, 1, linked_num="26773404"),
            contract(2, 0, 1, linked_num="26773404", contract_num="507338"),
            rep_order(7, 0, 2),
        ],
        [(2, None), (5, None)],
    ),
    "a bundle that repeats its buy": (
        [
            contract(5, **ONE_FILE),
            rep_order(5, first_page=2, station=None, flight_to=None, **ONE_FILE),
            paper("disclosure", 5, first_page=3, **ONE_FILE),
        ],
        [(5, None)],
    ),
    "one number at two stations": (
        [contract(5), contract(7, station="KAAA")],
        [(5, None), (7, None)],
    ),
    "a channel code": ([contract(5, 0), contract(7, 1, station="EAAA")], [(7, None)]),
    "a channel code with another sponsor": (
        [contract(5), contract(7, station="EAAA", **OTHER)],
        [(5, None), (7, None)],
    ),
    "a channel code goes to the station that it resembles": (
        [contract(5, 0), contract(6, 0, station="KXYZ"), contract(7, 1, station="EXYZ")],
        [(5, None), (7, None)],
    ),
    "a channel code at another facility": (
        [
            contract(5, **filed_by("WAAA", "1")),
            contract(7, station="EBBB", **filed_by("WBBB", "2")),
        ],
        [(5, None), (7, None)],
    ),
    "two call signs at one facility": (
        [contract(5, **filed_by("WAAA-TV", "1")), invoice(5, station="KQQQ", facility_id="1")],
        [(5, 5)],
    ),
    "a combined sale filed by both stations": (
        [contract(5, station="WAAA+WBBB", **filed_by(name, name)) for name in ("WAAA", "WBBB")],
        [(5, None)],
    ),
    "an invoice that lacks its station": ([contract(5), invoice(5, station=None)], [(5, 5)]),
    "a number used again years later": (
        [contract(5), contract(7, flight_from=date(2016, 5, 2), flight_to=None, **OTHER)],
        [(5, None), (7, None)],
    ),
    "a short number of two sponsors": (
        [contract(5, contract_num="12"), contract(7, contract_num="12", **OTHER)],
        [(5, None), (7, None)],
    ),
    "an invoice with an unrelated number": ([contract(5), invoice(5, "120015764")], [(5, 5)]),
    "an invoice that only its number ties": ([contract(5), invoice(3, **UNNUMBERED)], [(5, 3)]),
    "an invoice with no order": ([invoice(5)], [(None, 5)]),
    "copies of an invoice": ([invoice(5), invoice(5)], [(None, 5)]),
    "a corrected invoice": (
        [invoice(5, revision_date=october(12)), invoice(4, revision_date=october(20))],
        [(None, 4)],
    ),
    "equal invoices for two weeks": (
        [invoice(5, **billing(5, 11)), invoice(5, "507337-2", **billing(12, 18))],
        [(None, 10)],
    ),
    "credits, however signed, and a copy": (
        [invoice(9), credit(-2), credit(-2), credit(1), invoice(-3)],
        [(None, 3)],
    ),
    "a withdrawn copy": ([contract(5, 1), contract(5, 1, **WITHDRAWN)], [(5, None)]),
    "a withdrawn mistake": ([invoice(5), invoice(50, **WITHDRAWN)], [(None, 5)]),
    "papers that are no purchase": (
        [paper("other", 670), paper("disclosure", 9), paper(None, None, status="error")],
        [],
    ),
}

DOUBTFUL = {
    "no order of revisions": ([contract(5), contract(7)], [(5, None)], "can't be told"),
    "a batch of uploads": (
        [contract(5, **uploaded(1)), contract(7, **uploaded(1, 10))],
        [(5, None)],
        "can't be told",
    ),
    "an undated rep order": (
        [contract(7), rep_order(5, linked_num="507337")],
        [(7, None)],
        "can't be told",
    ),
    "an order emptied of its lines": ([contract(5, 0), contract(None, 1)], [(0, None)], "no total"),
    "a revision whose total is unreadable": (
        [contract(5, 0), contract(None, 1, is_scanned=True)],
        [(5, None)],
        "no total",
    ),
    "an unreadable invoice": ([invoice(5), invoice(None, "507337-2")], [(None, 5)], "no total"),
    "no number": ([contract(5, **UNNUMBERED)], [(5, None)], "no order number"),
    "placeholder numbers": (
        [contract(5, contract_num="TBD"), contract(7, contract_num="TBD")],
        [(5, None), (7, None)],
        "no order number",
    ),
    "one file twice, with nothing to tie it": (
        [contract(5, sha256="same", station=None, advertiser=None, **UNNUMBERED)] * 2,
        [(5, None)],
        "no station",
    ),
    "a misread number": (
        [contract(5), contract(5, contract_num="507387")],
        [(5, None), (5, None)],
        "may be the same",
    ),
    "a misread station": (
        [contract(5), contract(5, station="WAAH")],
        [(5, None), (5, None)],
        "may be the same",
    ),
    "a rep order that nothing ties to a revised contract": (
        [contract(7, 1), rep_order(5)],
        [(5, None), (7, None)],
        "may be one buy",
    ),
    "a misread sponsor": ([contract(5), invoice(5, **OTHER)], [(5, 5)], "different sponsors"),
    "an invoice without its number": ([invoice(5), invoice(5, None)], [(None, 5)], "for a copy"),
    "a lost suffix": (
        [invoice(5, **billing(5, 11)), invoice(7, **billing(12, 18))],
        [(None, 12)],
        "two periods",
    ),
    "a sole copy that was withdrawn": ([contract(5, **WITHDRAWN)], [(5, None)], "withdrawn"),
    "a revision that was withdrawn": (
        [contract(5, 0), contract(7, 1, **WITHDRAWN)],
        [(5, None)],
        "withdrawn",
    ),
    "a value in doubt": ([contract(5, needs_review=True)], [(5, None)], "f0#1 needs review"),
}


@pytest.mark.parametrize("case", SURE)
def test_totals_that_need_no_review(case):
    papers, expected = SURE[case]
    ledger = ledger_of(*papers)
    assert totals(ledger) == expected
    assert ledger.buys["review_reason"].to_pylist() == [None] * len(expected)
    assert ledger.documents["count_reason"].null_count == 0


@pytest.mark.parametrize("case", DOUBTFUL)
def test_totals_that_may_be_wrong_say_so(case):
    papers, expected, reason = DOUBTFUL[case]
    ledger = ledger_of(*papers)
    assert totals(ledger) == expected
    for buy in ledger.buys.to_pylist():
        assert buy["needs_review"] and reason in buy["review_reason"]
        assert buy["is_revision_order_unknown"] == (reason == "can't be told")
        in_doubt = buy["ordered_needs_review_amount"] + buy["invoiced_needs_review_amount"]
        assert in_doubt == (buy["ordered_amount"] or 0) + (buy["invoiced_amount"] or 0)


def test_each_document_says_whether_it_counts_and_why():
    ledger = ledger_of(
        contract(5, 0), contract(7, 1), invoice(7), credit(-2), paper("disclosure", None)
    )
    rows = ledger.documents.select(["counts_as", "counted_amount", "count_reason"]).to_pylist()
    assert [tuple(row.values()) for row in rows] == [
        (None, None, "superseded by f1#1"),
        ("ordered", 7, "latest version of the order"),
        ("invoiced", 7, "distinct invoice"),
        ("invoiced", -2, "credit"),
        (None, None, "a disclosure form is not a purchase"),
    ]
    [buy] = ledger.buys.to_pylist()
    assert set(ledger.documents["buy_id"].to_pylist()) == {buy["buy_id"]}
    assert buy["superseded_documents"] == "f0#1 (superseded by f1#1)"
    assert buy["credited_amount"] == -2


def test_the_station_is_the_facility_and_the_number_is_the_stations():
    ledger = ledger_of(rep_order(5, station="EAAA", linked_num="0507", **filed_by("WAAA-TV", "7")))
    [buy] = ledger.buys.select(["station", "channel", "contract_num", "rep_num"]).to_pylist()
    assert list(buy.values()) == ["WAAA", "EAAA", "0507", "26773404"]


def test_a_buy_notes_an_unreadable_file_in_its_folder():
    folder = {"buyer": "Quill", "folder_year": 2020, **filed_by("WAAA", "1")}
    ledger = ledger_of(contract(5, **folder), paper(None, None, status="error", **folder))
    assert "could not be read" in ledger.buys["note"][0].as_py()


@pytest.mark.parametrize(
    ("fields", "year"),
    [
        ({"folder_year": 2018}, "2018"),
        ({"folder_year": 2021}, "2022"),
        ({"flight_from": date(2019, 12, 2), "flight_to": date(2019, 12, 8)}, "2020"),
        ({"flight_from": None, "flight_to": None}, "unknown"),
    ],
)
def test_election_year(fields, year):
    ledger = ledger_of(contract(5, **fields))
    assert ledger.years == [year]
    assert totals(ledger.of_year(year)) == [(5, None)]


def test_a_file_with_no_year_of_its_own_goes_with_its_buy():
    ledger = ledger_of(invoice(5), credit(-1))
    assert ledger.years == ["2020"]
    assert len(ledger.of_year("2020").documents) == 2


def test_a_buy_that_spans_folders_is_in_one_year():
    ledger = ledger_of(contract(5, folder_year=2020), invoice(4, folder_year=2022))
    first, second = ledger.of_year("2020"), ledger.of_year("2022")
    assert (totals(first), totals(second), len(second.spending)) == ([(5, 4)], [], 0)
    assert second.documents["buy_election_year"].to_pylist() == ["2020"]
