import csv
import json
from datetime import UTC, date, datetime
from pathlib import Path

import frictionless
import pyarrow as pa
import pytest
from pyarrow import parquet

from deepform_dagster.ledger.build import build_ledger
from deepform_dagster.ledger.sponsors import link_sponsors
from deepform_dagster.publishing.dictionary import data_dictionary
from deepform_dagster.publishing.release import write_release
from deepform_dagster.publishing.summary import Coverage
from deepform_dagster.schema.ledger import RELEASED_TABLES
from deepform_dagster_tests.ledger.papers import (
    LISTED,
    contract,
    credit,
    invoice,
    october,
    paper,
    tables_of,
)

HOSTILE = '=HYPERLINK("x")<script>alert(1)</script>'
DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def tables():
    uploaded = {"uploaded_at": datetime(2020, 9, 1, 13, 5, tzinfo=UTC)}
    papers = [
        contract(1200, lines=[(october(6), october(6), 1200)], model_version="m1", **uploaded),
        invoice(1000, needs_review=True),
        credit(-50, folder_year=2020),
        contract(70, contract_num="0042", advertiser=HOSTILE, station="<b>", agency='a,"b"\nc'),
        contract(9, contract_num="77001", flight_from=None, flight_to=None, folder_year=2020),
        paper(None, None, status="error", error="encrypted", folder_year=2020, first_page=None),
    ]
    documents, line_items, listing = tables_of(papers)
    unread = pa.Table.from_pylist([{"file_id": "unread", "folder_year": 2020}], LISTED)
    return documents, line_items, pa.concat_tables([listing, unread])


@pytest.fixture(scope="module")
def ledger(tables):
    documents, line_items, listing = tables
    return build_ledger(documents, line_items, listing, link_sponsors(documents, listing))


@pytest.fixture(scope="module")
def release(ledger, tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home") / "deepform-data/release/2020"
    coverage = write_release(ledger, lambda: [tables[1]], "2020", folder)
    assert coverage == Coverage(listed=7, read=5, failed=1, awaiting_review=1, withdrawn=0)
    return folder


def faults(folder):
    return frictionless.validate(folder / "datapackage.json").flatten(["type", "note"])


def test_the_package_is_valid_and_names_every_file(release):
    assert faults(release) == []
    package = json.loads((release / "datapackage.json").read_text())
    paths = {resource["path"] for resource in package["resources"]}
    assert paths | {"datapackage.json", "report"} == {path.name for path in release.iterdir()}
    assert package["model_version"] == "m1"


def test_a_year_with_no_files_is_valid_until_a_file_is_changed(ledger, tmp_path):
    write_release(ledger.of_year("2016"), list, "2016", tmp_path)
    assert faults(tmp_path) == []
    (tmp_path / "buys.parquet").write_text("changed")
    assert "hash-count" in [kind for kind, _ in faults(tmp_path)]


def test_tables_have_their_declared_columns(release):
    for table in RELEASED_TABLES:
        assert parquet.read_schema(release / f"{table.name}.parquet") == table.arrow


def test_a_rerun_gives_the_same_bytes(ledger, tables, release, tmp_path):
    write_release(ledger, lambda: [tables[1][:0], tables[1]], "2020", tmp_path)
    for path in tmp_path.rglob("*.*"):
        assert path.read_bytes() == (release / path.relative_to(tmp_path)).read_bytes()


def test_text_from_a_pdf_stays_text(release):
    with (release / "buys.csv").open(encoding="utf-8", newline="") as file:
        [row] = (row for row in csv.DictReader(file) if row["contract_num"] == "0042")
    assert row["sponsor"].startswith("'=HYPERLINK")


def test_the_dictionary_in_the_docs_is_current():
    assert (DOCS / "data-dictionary.md").read_text("utf-8") == data_dictionary()


def test_the_package_has_the_releases_day_and_that_of_its_newest_file(ledger, tmp_path):
    write_release(ledger, list, "2020", tmp_path, date(2020, 11, 2))
    package = json.loads((tmp_path / "datapackage.json").read_text())
    assert (package["created"], package["last_filed"]) == ("2020-11-02T00:00:00Z", "2020-09-01")


def test_the_dictionary_names_every_column_under_its_table():
    sections = {part.split()[0]: part for part in data_dictionary().split("\n## ")}
    for table in RELEASED_TABLES:
        assert [name for name in table.names if f"`{name}`" not in sections[table.name]] == []
