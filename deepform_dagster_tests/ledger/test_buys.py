from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from deepform_dagster_tests.ledger.papers import (
    contract,
    credit,
    filed_by,
    invoice,
    ledger_of,
    october,
    paper,
    rep_order,
    rows,
    totals,
)

OTHER = {"advertiser": "Bridges PAC"}
UNNUMBERED = {"contract_num": None}
WITHDRAWN = {"availability": "withdrawn"}
ONE_FILE = {"file_id": "bundle", "sha256": "bundle"}
SCANNED = {"is_scanned": True}
DOUBTED = {"is_scanned": True, "needs_review": True}
CITES_REP = {"linked_num": "26773404"}
CITES_STATION = {"linked_num": "507337"}
AS_CONTRACT = {"kind": "contract"}
QUARTER = {"flight_from": date(2020, 9, 28), "flight_to": date(2020, 12, 27)}
ESTIMATE = {"estimate_num": "4461"}
IN_NET = {"contract_num": None, "net_amount": Decimal(85)}
SYSTEMS = [{"station": None, **filed_by(None, f"00{n}", "CABLE")} for n in (1, 2, 3)]
AT_A, AT_B = filed_by("WAAA", "1"), filed_by("WBBB", "2")


def uploaded(day, hour=9):
    return {"uploaded_at": datetime(2020, 9, day, hour, tzinfo=UTC)}


def billing(first, last):
    return {"flight_to": october(25), "billing_from": october(first), "billing_to": october(last)}


def week_of(year, month, day):
    start = date(year, month, day)
    return {"flight_from": start, "flight_to": start + timedelta(6)}


def issued(day):
    return {"revision_date": october(day)}


SURE = {
    "an order and its invoices": (
        [contract(100), invoice(60), invoice(50, "507337-2")],
        [(100, 110)],
    ),
    **{
        f"a reissue numbered {number}": ([invoice(60, first), invoice(50, number)], [(None, 50)])
        for first, number in [("88123", "88123B"), ("7-1", "7-1 REVISED"), ("7-1R", "7-1R2")]
    },
    "a net total that was rounded the other way": (
        [contract("1234.50"), rep_order(None, net_amount=Decimal("1049.33"))],
        [(Decimal("1234.50"), None)],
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
    "a rep's order with no link or flight": (
        [contract(5), rep_order(5, flight_from=None, flight_to=None)],
        [(5, None)],
    ),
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
        [
            contract(5, station="WAAA+WBBB", lines=[(october(5), None, 5)], **filer)
            for filer in (AT_A, AT_B)
        ],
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
        [invoice(9), *[credit(-2, sha256="same")] * 2, credit(1), invoice(-3)],
        [(None, 3)],
    ),
    "a withdrawn copy": ([contract(5, 1), contract(5, 1, **WITHDRAWN)], [(5, None)]),
    "a withdrawn mistake": ([invoice(5), invoice(50, **WITHDRAWN)], [(None, 5)]),
    "an order that is cancelled and placed again": (
        [contract(5, 0), contract(0, 1), contract(7, 2)],
        [(7, None)],
    ),
    "a revision printed with the number": (
        [
            contract(5, day=1),
            contract(6, day=2, contract_num="507337 / 1"),
            contract(7, day=3, contract_num="5O7337-R2"),
        ],
        [(7, None)],
    ),
    "a cancellation, and the rep's first order printed later": (
        [contract(0, 1, 3), rep_order(5, 0, 9, **CITES_STATION)],
        [(0, None)],
    ),
    "a stale rep's order that was read as a contract": (
        [contract(5, 0, 1), contract(7, 1, 2), rep_order(5, 2, 9, **CITES_STATION, **AS_CONTRACT)],
        [(7, None)],
    ),
    "a split rep's order that was read as a contract": (
        [
            contract(5, 0, 1, **CITES_REP),
            contract(2, 0, 1, contract_num="507338", **CITES_REP),
            rep_order(7, 1, 2, **AS_CONTRACT),
        ],
        [(2, None), (5, None)],
    ),
    "a split rep's order of which one part has only an invoice": (
        [
            contract(5, 0, 1, **CITES_REP),
            invoice(2, "507338-1", contract_num="507338", **CITES_REP),
            rep_order(7, 1, 2),
        ],
        [(None, 2), (5, None)],
    ),
    "an unlinked rep's order that was read as a contract": (
        [contract(5), rep_order(5, **AS_CONTRACT)],
        [(5, None)],
    ),
    "a contract that was read as a rep's order": (
        [contract(5, 0), rep_order(7, 1, contract_num="507337")],
        [(7, None)],
    ),
    "an unlinked rep's order with a placeholder flight and a channel code": (
        [contract(5), rep_order(5, station="EAAA", **QUARTER)],
        [(5, None)],
    ),
    "a rep's order and a contract for the same amount in other weeks": (
        [contract(5, **ONE_FILE), rep_order(5, first_page=2, **week_of(2020, 11, 2), **ONE_FILE)],
        [(5, None), (5, None)],
    ),
    "a rep's order that cites a contract which is not on file": (
        [contract(5), rep_order(7, linked_num="507400")],
        [(5, None), (7, None)],
    ),
    "an order that cites the one that it was copied from": (
        [contract(5), contract(7, contract_num="507400", **CITES_STATION, **week_of(2020, 11, 2))],
        [(5, None), (7, None)],
    ),
    "a rep's order that cites another sponsor's, of another month": (
        [contract(5), rep_order(7, **CITES_STATION, **OTHER, **week_of(2020, 3, 2))],
        [(5, None), (7, None)],
    ),
    "an estimate that two orders cite and a third has for its number": (
        [
            contract(5, linked_num="1234"),
            contract(7, contract_num="507338", linked_num="1234"),
            contract(9, contract_num="1234", **OTHER),
        ],
        [(5, None), (7, None), (9, None)],
    ),
    "a bundle of the station's, the rep's and the agency's order": (
        [
            contract(5, **ONE_FILE),
            rep_order(5, first_page=2, **ONE_FILE),
            rep_order(5, first_page=3, contract_num="77123", **ONE_FILE),
        ],
        [(5, None)],
    ),
    "scans of orders that were entered together": (
        [
            contract(5, **CITES_REP, **SCANNED),
            contract(7, contract_num="507338", linked_num="26773405", **SCANNED),
        ],
        [(5, None), (7, None)],
    ),
    "numbers a digit apart that no OCR read": (
        [contract(5), contract(7, contract_num="508337")],
        [(5, None), (7, None)],
    ),
    "a scan's misread call sign": (
        [contract(5, 0), contract(7, 1, station="WAAH", **SCANNED)],
        [(7, None)],
    ),
    "one sponsor's number in two elections, and a credit that fits both": (
        [invoice(5, **week_of(2018, 10, 1)), contract(7), credit(-1)],
        [(None, 4), (7, None)],
    ),
    "a misread year in the right folder": (
        [
            contract(5, 0, folder_year=2020, **week_of(2028, 10, 5)),
            contract(7, 1, folder_year=2020),
        ],
        [(7, None)],
    ),
    "an order withdrawn and filed again under another number": (
        [contract(5, **WITHDRAWN), contract(5, contract_num="507400")],
        [(5, None)],
    ),
    "an invoice that cites the rep's number": (
        [contract(5, **CITES_REP), invoice(5, "999111", contract_num="26773404")],
        [(5, 5)],
    ),
    "invoices whose own numbers were taken for the order's": (
        [contract(9), *(invoice(n, f"507337-{n}", contract_num=f"507337-{n}") for n in (4, 5))],
        [(9, 9)],
    ),
    "a copy of an invoice whose order number is misread": (
        [invoice(9), invoice(9, contract_num="507387")],
        [(None, 9)],
    ),
    "one invoice number for two orders": (
        [invoice(5, "120015764"), invoice(7, "120015764", contract_num="507400")],
        [(None, 5), (None, 7)],
    ),
    "a credit that prints only the invoice's number": (
        [invoice(9, "120015764"), credit(-2, "120015764", contract_num="120015764")],
        [(None, 7)],
    ),
    "spellings of one invoice number": (
        [invoice(5), invoice(5, "507337-01"), invoice(5, "5O7337-l")],
        [(None, 5)],
    ),
    "a reissued invoice": (
        [invoice(5, **issued(12)), invoice(4, "507337-1R", **issued(20))],
        [(None, 4)],
    ),
    "an invoice credited in full and billed under a new number": (
        [invoice(5, **billing(5, 11)), credit(-5), invoice(4, "507337-2", **billing(5, 11))],
        [(None, 4)],
    ),
    "two invoices for the same days, within the order": (
        [contract(9), invoice(5, **billing(5, 11)), invoice(4, "507337-2", **billing(5, 11))],
        [(9, 9)],
    ),
    "a reissue with a letter, and no date": ([invoice(4, "507337-1B"), invoice(5)], [(None, 4)]),
    "an agency's net-only order": ([contract(100), rep_order(None, **IN_NET)], [(100, None)]),
    "an agency's net order that looks gross, printed later": (
        [contract(100, 0, 1), rep_order(85, 2, 9)],
        [(100, None)],
    ),
    "an agency's earlier net order, tied by its estimate": (
        [contract(120, 1, 9, **ESTIMATE), rep_order(None, 0, 1, **ESTIMATE, **IN_NET)],
        [(120, None)],
    ),
    "an agency's order for an estimate that the station split": (
        [
            contract(5, 0, 1, **ESTIMATE),
            contract(2, 0, 1, contract_num="507400", **ESTIMATE),
            rep_order(7, 1, 2, **ESTIMATE),
        ],
        [(2, None), (5, None)],
    ),
    "an agency's order and the invoice for its estimate": (
        [rep_order(9, **ESTIMATE), invoice(4, **ESTIMATE)],
        [(9, 4)],
    ),
    "an agency's net order that was read as a gross contract": (
        [contract(100, 0, 1, **ESTIMATE), contract(85, None, 9, **ESTIMATE, **UNNUMBERED)],
        [(100, None)],
    ),
    "one estimate at two stations": (
        [contract(5, **ESTIMATE), rep_order(7, station="KBBB", **ESTIMATE)],
        [(5, None), (7, None)],
    ),
    "one sponsor's number a year later": (
        [contract(5, 2), contract(7, 0, **week_of(2021, 10, 4))],
        [(5, None), (7, None)],
    ),
    "a cable order, its revision and its bills, filed in three systems": (
        [
            each | system
            for each in (contract(9, 0), contract(7, 1), invoice(6), credit(-1))
            for system in SYSTEMS
        ],
        [(7, 5)],
    ),
    "an order filed by every station of a radio group": (
        [
            contract(7, station=None, contract_num="88100", **filed_by(f"{name}-FM", name, "FM"))
            for name in ("KAAA", "KBBB", "KCCC")
        ],
        [(7, None)],
    ),
    "a radio and a TV station with one call sign": (
        [
            contract(5, station="WWL", **filed_by("WWL-AM", "1", "AM")),
            contract(5, station="WWL", **filed_by("WWL-TV", "2", "TV")),
        ],
        [(5, None), (5, None)],
    ),
    "a radio station's invoice that leaves out its band": (
        [contract(5, station="WAAA-FM"), invoice(4)],
        [(5, 4)],
    ),
    "a hotel's confirmation and a plumber's invoice": (
        [each | {"station": None, "needs_review": True} for each in (contract(5), invoice(7, "1"))],
        [],
    ),
    "papers that are no purchase": (
        [paper("other", 670), paper("disclosure", 9), paper(None, None, status="error")],
        [],
    ),
}

DOUBTFUL = {
    "no order of revisions": ([contract(5), contract(7)], [(5, None)], "can't be told"),
    "a batch of uploads": (
        [contract(5, **uploaded(1)), contract(7, **uploaded(1, 10))],
        [(7, None)],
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
    "a whole revision with lines but no total": (
        [contract(5, 0), contract(None, 1, lines=[(october(5), october(5), 7)])],
        [(7, None)],
        "its lines were added",
    ),
    "a revision whose last page is missing": (
        [contract(5, 0), contract(None, 1, lines=[(october(5), None, 2)], has_missing_pages=True)],
        [(5, None)],
        "no total",
    ),
    "an unreadable invoice": ([invoice(5), invoice(None, "507337-2")], [(None, 5)], "no total"),
    "no number": ([contract(5, **UNNUMBERED)], [(5, None)], "no order number"),
    "equal weekly orders with no numbers, whose flights touch": (
        [
            contract(5, flight_from=october(n), flight_to=october(n + 7), **UNNUMBERED)
            for n in (5, 12)
        ],
        [(5, None), (5, None)],
        "no order number",
    ),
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
    "revisions of one day, of which one was billed": (
        [contract(0, day=1), contract(5, day=1), contract(7, day=1), invoice(7)],
        [(7, 7)],
        "can't be told",
    ),
    "a copy whose amount is misread": (
        [invoice(5000, **uploaded(1)), invoice(500, **DOUBTED, **uploaded(9))],
        [(None, 5000)],
        "can't be told",
    ),
    "a scan's revision number that its date contradicts": (
        [contract(5, 71, 1, **SCANNED), contract(7, 2, 5)],
        [(5, None)],
        "can't be told",
    ),
    "a revision with only a net total is no cancellation": (
        [contract(5, 0), contract(None, 1, net_amount=Decimal(6))],
        [(5, None)],
        "another net total",
    ),
    "a rep's revision after the station's cancellation": (
        [contract(0, 1, 3), rep_order(5, 2, 9, **CITES_STATION)],
        [(5, None)],
        "whether it is cancelled",
    ),
    **{
        f"a scanned revision whose number reads {number}": (
            [contract(5, day=1), contract(7, day=2, contract_num=number, **SCANNED)],
            [(7, None)],
            "taken as misread",
        )
        for number in ("501337", "50337", "50733772")
    },
    "a number that two sponsors have in one year": (
        [contract(5), contract(7, **OTHER, **week_of(2020, 3, 2))],
        [(5, None), (7, None)],
        "its number and station",
    ),
    "a rep order with a placeholder flight and another amount": (
        [contract(7), rep_order(5, **QUARTER)],
        [(5, None), (7, None)],
        "may be one buy",
    ),
    "a contract that cites another rep order for the same money": (
        [contract(5, linked_num="26779999"), rep_order(5)],
        [(5, None), (5, None)],
        "may be the same",
    ),
    "a bundle whose agency order has another amount": (
        [contract(100, **ONE_FILE), rep_order(80, first_page=2, **ONE_FILE)],
        [(100, None)],
        "can't be told",
    ),
    "a contract whose last page was split off": (
        [
            contract(None, **ONE_FILE),
            contract(9, first_page=2, station=None, advertiser=None, **UNNUMBERED, **ONE_FILE),
        ],
        [(9, None)],
        "only their file",
    ),
    "a copy of an invoice that lost its suffix": (
        [invoice(5), invoice(5, "507337")],
        [(None, 5)],
        "for a copy",
    ),
    "a corrected invoice with no number": (
        [invoice(amount, None, **billing(5, 11), **issued(20 - amount)) for amount in (5, 4)],
        [(None, 4)],
        "for a copy",
    ),
    "one invoice number for two flights": (
        [invoice(5), invoice(7, **week_of(2020, 10, 12))],
        [(None, 12)],
        "two periods",
    ),
    "days that are billed again under a new number": (
        [invoice(5, **billing(5, 11)), invoice(4, "507337-2", **billing(5, 11))],
        [(None, 9)],
        "the same days",
    ),
    **{
        f"a corrected invoice and a credit for {what}": (
            [invoice(5, **issued(12)), credit(amount, **issued(19)), invoice(4, **issued(20))],
            [(None, 4)],
            "within a corrected invoice",
        )
        for what, amount in (("the difference", -1), ("the first", -5))
    },
    "an invoice in doubt and its credit": (
        [invoice(5, needs_review=True), credit(-1)],
        [(None, 4)],
        "f0#1 needs review",
    ),
    "an agency's net-only order alone": (
        [rep_order(None, net_amount=Decimal(85))],
        [(85, None)],
        "only net dollars",
    ),
    "an invoice with only a net total": (
        [invoice(None, net_amount=Decimal(85))],
        [(None, 85)],
        "net",
    ),
    "agency orders that differ only by their estimates": (
        [rep_order(5, estimate_num=number, **UNNUMBERED) for number in ("11", "12")],
        [(5, None), (5, None)],
        "no order number",
    ),
    "an agency's later net order for another total": (
        [contract(120, 0, 1, **ESTIMATE), rep_order(None, 1, 9, **ESTIMATE, **IN_NET)],
        [(120, None)],
        "another net total",
    ),
    "a scanned revision whose last digit is misread": (
        [
            contract(5, 0, **CITES_REP),
            contract(7, 1, contract_num="507331", **CITES_REP, **SCANNED),
        ],
        [(7, None)],
        "taken as misread",
    ),
    "a scan's number that may be misread, or the next order's": (
        [contract(5, day=1), contract(7, day=2, contract_num="507331", **SCANNED)],
        [(5, None), (7, None)],
        "may be misread",
    ),
    "equal credits of two days": (
        [invoice(9), credit(-2, **issued(12)), credit(-2, **issued(19))],
        [(None, 5)],
        "both count",
    ),
    "equal credits of one day": ([invoice(9), credit(-2), credit(-2)], [(None, 7)], "for a copy"),
    "a credit above its invoice": ([invoice(5), credit(-7)], [(None, -2)], "more was credited"),
    "a credit above its invoice, beside another": (
        [invoice(5), credit(-7), invoice(9, "507337-2", **week_of(2020, 10, 12))],
        [(None, 7)],
        "more was credited",
    ),
    "an invoice's two halves": (
        [invoice(5, "507337-1A"), invoice(4, "507337-1B")],
        [(None, 4)],
        "for a copy",
    ),
    "one sponsor's number a year later, in one election": (
        [contract(5, 2, **week_of(2019, 10, 7)), contract(7, 0)],
        [(5, None), (7, None)],
        "its number and station",
    ),
    "one sponsor's number three months later": (
        [contract(5, day=1, **week_of(2020, 7, 6)), contract(7, day=9)],
        [(7, None)],
        "other days",
    ),
    **{
        f"a misfiled {what}": (
            [
                contract(5, sha256="same", **AT_A, **state),
                contract(5, sha256="same", **AT_B, **state),
                contract(7, station="WBBB", **AT_B),
            ],
            [(5, None), (7, None)],
            "its number and station",
        )
        for what, state in (("copy", {}), ("scan", SCANNED))
    },
    "a radio group's order whose lines name no station": (
        [contract(5, station="KAAA-FM+KBBB-FM")],
        [(5, None)],
        "one has it all",
    ),
    "a misfiled invoice": (
        [invoice(5, **AT_B), contract(7, station="WBBB", **AT_B)],
        [(7, 5)],
        "different stations",
    ),
    "a cable order in one system, and its revision in another": (
        [contract(5, 0, **SYSTEMS[0]), contract(7, 1, **SYSTEMS[1])],
        [(5, None), (7, None)],
        "another station or system",
    ),
    "a rep's order, and an invoice that nothing ties to it": (
        [rep_order(9), invoice(4)],
        [(None, 4), (9, None)],
        "may be one buy",
    ),
    "an invoice's number with a strange mark": (
        [invoice(60), invoice(50, "507337-1.1")],
        [(None, 110)],
        "the same days",
    ),
    "a scan with a misread number and a longer flight": (
        [contract(5), contract(7, 1, contract_num="501337", flight_to=october(18), **SCANNED)],
        [(5, None), (7, None)],
        "may be misread",
    ),
    "a scanned revision with two misread digits": (
        [contract(5), contract(7, 1, contract_num="501331", **SCANNED)],
        [(5, None), (7, None)],
        "may be misread",
    ),
    "a number that is used again four months after its last revision": (
        [contract(5, 2, **week_of(2020, 6, 1)), contract(7, 0)],
        [(5, None)],
        "another order",
    ),
    "a scanned revision of a number from the year before": (
        [contract(5, 0, **week_of(2019, 10, 7)), contract(7, 1, **SCANNED)],
        [(7, None)],
        "another order",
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
        assert buy["ordered_needs_review_amount"] == (buy["ordered_amount"] or 0)
        if buy["ordered_amount"] is None:
            assert buy["invoiced_needs_review_amount"] == buy["invoiced_amount"]


def test_each_document_says_whether_it_counts_and_why():
    ledger = ledger_of(
        contract(5, 0), contract(7, 1), invoice(7), credit(-2), paper("disclosure", None)
    )
    assert rows(ledger.documents, "counts_as", "counted_amount", "count_reason") == [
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
        ({"folder_year": 2021}, "2020"),
        ({"folder_year": 2021, **week_of(2021, 10, 4)}, "2022"),
        ({"flight_from": None, "flight_to": None, **issued(1)}, "2020"),
        ({"flight_from": date(2019, 12, 2), "flight_to": date(2019, 12, 8)}, "2020"),
        ({"flight_from": date(2020, 12, 14), "flight_to": date(2021, 1, 5)}, "2020"),
        ({"flight_from": date(2021, 1, 1), "flight_to": date(2021, 1, 5)}, "2020"),
        ({"folder_year": 2021, "flight_from": date(2020, 12, 28), "flight_to": None}, "2020"),
        (week_of(2021, 2, 1), "2022"),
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


def test_a_paper_that_may_not_be_for_airtime_counts_once_something_shows_that_it_is():
    doubted = invoice(100, station=None, needs_review=True)
    assert "for airtime" in ledger_of(doubted).documents["count_reason"][0].as_py()
    for sign in (
        {"needs_review": False},
        {"net_amount": Decimal(85)},
        {"lines": [(october(6), october(6), 100, {"length_seconds": 30})]},
    ):
        assert totals(ledger_of(doubted | sign)) == [(None, 100)]


def test_a_plumbers_bill_to_a_station_does_not_count():
    def bill(*details):
        lines = [(october(6), october(6), 50, each) for each in details]
        return ledger_of(invoice(100, needs_review=True, lines=lines))

    timed = {"program": "Labor", "air_time": "8a-11a"}
    assert totals(bill({"program": "Water heater"}, timed)) == []
    assert totals(bill(timed, timed)) == totals(bill({"program": "10 spots"})) == [(None, 100)]


def test_doubts_have_codes():
    ledger = ledger_of(contract(5, needs_review=True, **UNNUMBERED))
    assert rows(ledger.buys, "doubts") == [("no_number; document_in_review",)]
