from datetime import date

from deepform_dagster.ledger.files import possible_years
from deepform_dagster.publishing.summary import coverage_of
from deepform_dagster.schema.ledger import LISTED_STATIONS
from deepform_dagster_tests.ledger.papers import (
    contract,
    filed_by,
    invoice,
    ledger_of,
    october,
    paper,
    rows,
    tables_of,
)

IN_2018 = {"flight_from": date(2018, 10, 1), "flight_to": date(2018, 10, 7), "contract_num": "4100"}
UNREAD = dict.fromkeys(["station", "advertiser", "flight_from", "flight_to", "first_page"])
FAILED = paper(None, None, status="error", **UNREAD)


def test_each_buy_of_a_bundle_goes_to_its_own_election_with_its_lines():
    bundle = {"file_id": "bundle", "sha256": "bundle", "folder_year": 2020}
    old_day = IN_2018["flight_from"]
    papers = [
        contract(5, lines=[(october(5), october(5), 5)], **bundle),
        contract(
            7, lines=[(old_day, old_day, 7)], first_page=2, is_main=False, **IN_2018, **bundle
        ),
    ]
    ledger, (documents, lines, listing) = ledger_of(*papers), tables_of(papers)
    assert ledger.years == possible_years(documents, listing) == ["2018", "2020"]
    for year, amount in (("2018", 7), ("2020", 5)):
        own = ledger.of_year(year)
        assert rows(own.documents, "gross_amount") == [(amount,)]
        for table in (own.buys, own.spending, own.own_lines(lines), own.spots(lines)):
            assert rows(table, "amount") == [(amount,)]


def test_a_buys_spots_are_in_its_release_though_its_invoice_is_in_another():
    lines = [(october(5), october(5), 4)]
    papers = contract(5, folder_year=2020), invoice(4, lines=lines, folder_year=2022)
    own, line_items = ledger_of(*papers).of_year("2020"), tables_of(papers)[1]
    assert rows(own.files_with_lines, "file_id") == [("f0",), ("f1",)]
    assert (len(own.spots(line_items)), len(own.own_lines(line_items))) == (1, 0)
    assert (len(own.documents), len(own.buy_documents)) == (1, 2)


def test_a_failed_file_is_reported_with_the_others_of_its_folder():
    ledger = ledger_of(
        contract(5, source="/in/a.pdf"),
        invoice(5, source="/in/b.pdf"),
        contract(7, source="/in/c.pdf", **IN_2018),
        FAILED | {"source": "/in/d.pdf"},
        FAILED | {"source": "/elsewhere/e.pdf"},
    )
    found = {year: coverage_of(ledger.of_year(year)) for year in ledger.years}
    assert {year: (each.failed, each.failed_elsewhere) for year, each in found.items()} == {
        "2018": (0, 2),
        "2020": (1, 1),
        "unknown": (1, 1),
    }
    assert len(ledger.of_year("2020").documents) == 3


def test_a_form_with_no_date_goes_with_its_folder_and_a_buy_with_its_lines():
    undated = dict.fromkeys(["flight_from", "flight_to"])
    ledger = ledger_of(
        contract(5, source="/in/a.pdf"),
        paper("disclosure", None, contract_num=None, source="/in/b.pdf", **undated),
        contract(7, contract_num="4100", lines=[(october(5), october(5), 7)], **undated),
    )
    assert ledger.years == ["2020"]
    assert len(ledger.of_year("2020").documents) == 3


def test_stations_tell_zero_from_not_collected():
    walked = LISTED_STATIONS.from_rows([{"election_year": "2020", **filed_by("WCCC", "3", "TV")}])
    ledger = ledger_of(
        contract(5, needs_review=True, **filed_by("WAAA-TV", "1", "TV")),
        FAILED | {"folder_year": 2020, **filed_by("WBBB", "2", "TV")},
        contract(7, station=None, advertiser=None, contract_num="4100"),
        listed_stations=walked,
    )
    counts = "files_listed", "files_read", "files_failed", "files_awaiting_review"
    assert rows(ledger.stations, "call_sign", "amount", "is_listed", *counts) == [
        ("WAAA", 5, True, 1, 1, 0, 1),
        ("WBBB", None, True, 1, 0, 1, 0),
        ("WCCC", 0, True, 0, 0, 0, 0),
        (None, 7, True, 1, 1, 0, 0),
    ]
    assert rows(ledger.sponsors, "sponsor", "amount") == [(None, 7), ("Ada Quill for Senate", 5)]
