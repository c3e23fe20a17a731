from datetime import date

from deepform_dagster.schema.ledger import BUY_IDS
from deepform_dagster_tests.ledger.papers import contract, invoice, ledger_of, rep_order, rows

QUILL = contract(5, sha256="quill")
EARLIER = contract(
    7, sha256="pac", advertiser="Bridges PAC", flight_from=date(2020, 3, 2), flight_to=None
)


def ids(ledger):
    return dict(rows(ledger.buys, "amount", "buy_id"))


def test_an_id_is_made_as_it_was_in_earlier_releases():
    assert ids(ledger_of(QUILL)) == {5: "Bd4b01b730681f4"}


def test_an_id_stays_with_its_buy_when_an_earlier_one_has_the_same_number():
    first = ledger_of(QUILL)
    both = ledger_of(QUILL, EARLIER, buy_ids=first.buy_ids)
    assert ids(both)[5] == ids(first)[5] != ids(both)[7]
    assert ids(ledger_of(EARLIER, buy_ids=both.buy_ids)) == {7: ids(both)[7]}


def test_a_forgotten_buys_id_waits_for_it():
    first = ledger_of(QUILL)
    other = ledger_of(EARLIER, buy_ids=first.buy_ids)
    assert ids(other)[7] != ids(first)[5]
    assert ids(ledger_of(QUILL, EARLIER, buy_ids=other.buy_ids)) == ids(first) | ids(other)


def test_ids_that_nothing_contests_are_those_of_a_count_from_scratch():
    papers = [rep_order(5), contract(5, linked_num="26773404"), invoice(5)]
    grown = ledger_of(*papers, buy_ids=ledger_of(papers[0]).buy_ids)
    assert ids(grown) == ids(ledger_of(*papers))


def test_an_upgraded_homes_id_outlasts_a_new_reading_of_the_number():
    published = BUY_IDS.from_rows([{"buy_id": "Bold", "sha256": "quill", "first_page": 1}])
    upgraded = ledger_of(QUILL, invoice(5), buy_ids=published)
    assert ids(upgraded) == ids(ledger_of(QUILL, buy_ids=upgraded.buy_ids)) == {5: "Bold"}
