"""From PDFs, through the real reader and model, to totals."""

import shutil
from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace

import pyarrow.compute as pc
import pytest
from pyarrow import parquet

from deepform_dagster.extraction.files import extract_files
from deepform_dagster.ledger.build import build_ledger
from deepform_dagster.ledger.sponsors import link_sponsors
from deepform_dagster.models.model import SHIPPED_FOLDER
from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.filing import render
from deepform_dagster.samples.history import history
from deepform_dagster.schema.listing import FoundFile
from deepform_dagster.values import monday_of
from deepform_dagster_tests.ledger.papers import LISTED, totals, weeks
from deepform_dagster_tests.pipeline.helpers import ingest, publish

# Real filings, by the start of their ids, and the ordered and invoiced dollars of their buys.
TRAPS = {
    "order and invoice": ("bf57756e b21925d7", [(2750, 2750)]),
    "order that includes an invoice": ("2776cce3 38a1ec3a", [(10910, 5965)]),
    "invoice whose order is not on file": ("92083af9", [(None, 825)]),
    "invoice with an unrelated number and struck-out rates": ("46b80952", [(None, 90920)]),
    "second invoice of an order": ("1b358fdc", [(None, 65)]),
    "revisions": ("37f66b37 030f7df7", [(20400, None)]),
    "copies under two channel codes": ("81970bbe 673c18b9", [(50, None)]),
    "rep order": ("d1b39a4a", [(32550, None)]),
    "one estimate number at two stations": ("0e4719a3 2ad580be", [(None, 2400), (6680, None)]),
    "subchannel": ("7b9c8208", [(165, None)]),
    "credits": ("5a06973b 749e7f7f", [(None, -170), (None, Decimal("-76.50"))]),
    "cancellations": ("c442b691 147c8d3e", [(0, None), (0, None)]),
    "order with no total": ("8fdd2b18", [(None, None)]),
    "payment record": ("28ecadfe", []),
    "gross, not net": ("4b330586", [(None, 2350)]),
    "changes-only printouts": ("51bda07c f9460897", [(22750, None), (111940, None)]),
    "bundles": ("aa1c3f14 2aa2a79e", [(2025, None), (4025, None)]),
    "missing pages": (
        "5209f404 b59aae42 4f34dc05 3874b015",
        [(155, None), (900, None), (945, None), (5200, None)],
    ),
    "spots in one week of a long period": ("5420ade8", [(None, 31580)]),
    "names and titles": ("130d63b8 0189d309", [(None, 2970), (4125, None)]),
}


@pytest.fixture(scope="module")
def ledger_from(corpus_pdf):
    ids = [each for ids, _ in TRAPS.values() for each in ids.split()]
    files = [FoundFile(each, each, corpus_pdf(each)) for each in ids]
    documents, line_items = extract_files(files, SHIPPED_FOLDER)
    listing = LISTED.empty_table()
    sponsors = link_sponsors(documents, listing)

    def build(ids):
        chosen = documents.filter(pc.field("file_id").isin(ids.split()))
        return build_ledger(chosen, line_items, listing, sponsors)

    return build


@pytest.mark.parametrize("trap", TRAPS)
def test_real_filings_come_to_the_right_totals(ledger_from, trap):
    ids, expected = TRAPS[trap]
    assert totals(ledger_from(ids)) == expected


def test_real_numbers_are_those_of_the_stations_order(ledger_from):
    buys = ledger_from("46b80952 1b358fdc d1b39a4a").buys
    assert sorted(buys["contract_num"].to_pylist()) == ["1328762", "1967183", "275459"]


def test_real_spots_go_to_the_week_in_which_they_aired(ledger_from):
    aired = weeks(ledger_from("5420ade8"), "invoiced_amount")
    assert {str(week): amount for week, amount in aired.items()} == {"2020-02-17": 31580}


def test_a_real_changes_only_printout_is_an_estimate_but_not_over_its_whole_quarter(ledger_from):
    estimated = weeks(ledger_from("51bda07c"), "ordered_estimated_amount")
    assert {str(week): amount for week, amount in estimated.items()} == {"2020-02-10": 22750}


def test_real_spellings_are_one_sponsor_and_a_title_is_none(ledger_from):
    documents = ledger_from("bf57756e d1b39a4a 0e4719a3 2ad580be 0189d309").documents
    sponsors = dict(
        zip(*documents.select(["file_id", "sponsor_id"]).to_pydict().values(), strict=True)
    )
    assert sponsors.pop("0189d309") not in sponsors.values()
    assert len(set(sponsors.values())) == 1


def test_generated_histories_reach_the_release_with_their_totals(lake, home, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    expected, ordered_weeks = {}, {}
    for number in range(4):
        buy = random_buy(2_000_000 + number, year=2020)
        buy = replace(buy, order_num=f"70{number}123", rep_num=f"ECR2680{number}729")
        papers = history(buy, revisions=2, is_cancelled=number == 0)
        for position, paper in enumerate(papers):  # later papers sort first
            (folder / f"{number}-{99 - position}.pdf").write_bytes(render(paper).pdf)
        shutil.copy(folder / f"{number}-{100 - len(papers)}.pdf", folder / f"{number}-copy.pdf")
        latest = [paper for paper in papers if paper.kind == "contract"][-1]
        bills = [paper.gross for paper in papers if paper.kind in ("invoice", "credit_memo")]
        expected[buy.order_num] = latest.gross, sum(bills) if bills else None
        for line in latest.lines:
            for week in map(monday_of, line.air_dates):
                ordered_weeks[week] = ordered_weeks.get(week, 0) + line.rate
    ingest(lake, folder)
    publish(lake)
    buys = parquet.read_table(home / "release/2020/buys.parquet").to_pylist()
    assert len(buys) == len(expected)
    assert {
        b["contract_num"]: (b["ordered_amount"], b["invoiced_amount"]) for b in buys
    } == expected
    spending = parquet.read_table(home / "release/2020/spending.parquet")
    assert weeks(SimpleNamespace(spending=spending), "ordered_amount") == ordered_weeks
