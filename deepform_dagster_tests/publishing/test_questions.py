"""Runs the commands of docs/dataset.md as they stand there."""

import csv
import re
import shlex
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from typer.testing import CliRunner

from deepform_dagster.cli import app
from deepform_dagster.extraction.files import extract_files
from deepform_dagster.ledger.build import build_ledger
from deepform_dagster.ledger.sponsors import link_sponsors
from deepform_dagster.models.model import SHIPPED_FOLDER
from deepform_dagster.publishing.release import write_release
from deepform_dagster.schema.listing import FoundFile
from deepform_dagster_tests.ledger.papers import LISTED, contract, invoice, october, tables_of

PAGE = (Path(__file__).parents[2] / "docs/dataset.md").read_text("utf-8")
PRIMARY, SENATE, PRICES, NEWS = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)

KMEG = {"station": "KMEG", "call_sign": "KMEG", "market": "SIOUX CITY", "state": "IA"}
WBTV = {"station": "WBTV", "call_sign": "WBTV", "market": "CHARLOTTE", "state": "NC"}
CAUCUS = date(2020, 1, 27)


def late_news(advertiser, number, rate, seconds):
    line = {"program": "Late News", "time_from": "22:00", "length_seconds": seconds}
    lines = [(CAUCUS, CAUCUS, 2 * rate, line | {"rate": Decimal(rate), "spots": 2})]
    days = {"flight_from": CAUCUS, "flight_to": CAUCUS}
    return contract(
        2 * rate, advertiser=advertiser, contract_num=number, lines=lines, **days | KMEG
    )


def senate(advertiser, number, days_ago=9, **fields):
    filed = {"filed_on": date.today() - timedelta(days_ago)}
    return {"advertiser": advertiser, "contract_num": number} | WBTV | filed | fields


QUILL = senate("Ada Quill/US Senate/NC/Dem", "610001", flight_to=october(18))
TARN = senate("Bill Tarn/US Senate/NC/Rep", "620002")
PAPERS = [
    late_news("Ivo Marlwick/President/US/Dem", "710001", 75, 30),
    late_news("Oona Kestrel/President/US/Dem", "720002", 50, 15),
    late_news("Brighter Bridges PAC", "730003", 750, 30),
    contract(1000, **QUILL),
    invoice(400, "610001-1", billing_from=october(5), billing_to=october(11), **QUILL),
    contract(700, 0, **TARN),
    contract(0, 1, **TARN | {"filed_on": date.today()}),
    contract(300, needs_review=True, **senate(TARN["advertiser"], "630003", days_ago=0)),
    contract(2000, product="NC Senate (R)", **senate("Brighter Bridges PAC", "640004")),
]


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPFORM_HOME", str(tmp_path))

    def answer(command, documents, line_items, listing):
        ledger = build_ledger(documents, line_items, listing, link_sponsors(documents, listing))
        folder = tmp_path / "release/2020"
        write_release(ledger.of_year("2020"), lambda: [line_items], "2020", folder)
        output = tmp_path / "answer.csv"
        result = CliRunner().invoke(app, [*shlex.split(command)[1:], "-o", str(output)])
        assert result.exit_code == 0, result.output
        return [tuple(row) for row in csv.reader(output.read_text("utf-8").splitlines()[1:])]

    return answer


def test_who_spent_most_in_the_primary(ask):
    assert ask(PRIMARY, *tables_of(PAPERS)) == [
        ("Ivo Marlwick for President", "IA", "Sioux City", "2020-01-27", "150.00"),
        ("Oona Kestrel for President", "IA", "Sioux City", "2020-01-27", "100.00"),
    ]


def test_what_each_side_spent_in_a_race(ask):
    assert ask(SENATE, *tables_of(PAPERS)) == [
        ("REP", "outside_group", "2000.00", "0.00"),
        ("DEM", "candidate", "900.00", "0.00"),
        ("REP", "candidate", "300.00", "300.00"),
    ]


def test_what_30_seconds_cost(ask):
    assert [row[1:4] for row in ask(PRICES, *tables_of(PAPERS))] == [
        ("candidate", "Late News", "75.00"),
        ("candidate", "Late News", "100.00"),
        ("outside_group", "Late News", "750.00"),
    ]


def test_what_is_new_or_cancelled(ask):
    assert sorted(row[1:6] for row in ask(NEWS, *tables_of(PAPERS))) == [
        ("cancelled", "Bill Tarn for U.S. Senate", "WBTV", "700.00", "0.00"),
        ("new", "Bill Tarn for U.S. Senate", "WBTV", "", "300.00"),
    ]


def test_a_result_with_lists_and_repeated_names_is_saved_whole(ask):
    query = "SELECT list(call_sign) AS a, max(amount) AS a FROM stations WHERE state = 'IA'"
    assert ask(f'deepform sql "{query}"', *tables_of(PAPERS)) == [('["KMEG"]', "1750.00")]


def test_what_30_seconds_cost_in_real_filings(ask, corpus_pdf):
    files = [
        FoundFile(each, each, corpus_pdf(each)) for each in ("42adf390", "58a42447", "5d8e8c4f")
    ]
    found = ask(PRICES, *extract_files(files, SHIPPED_FOLDER, jobs=1), LISTED.empty_table())
    assert {("candidate", "75.00"), ("outside_group", "750.00")} <= {(r[1], r[3]) for r in found}
