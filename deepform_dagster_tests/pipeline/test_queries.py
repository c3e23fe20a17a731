import openpyxl
import pytest
from typer.testing import CliRunner

import deepform_dagster
from deepform_dagster.cli import app
from deepform_dagster.errors import DeepformError
from deepform_dagster_tests.pipeline.helpers import filing, folder_with, ingest, publish

GROSS = [filing(1).label.values["gross_amount"], filing(2, 2022).label.values["gross_amount"]]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPFORM_HOME", str(folder := tmp_path / "my [2020] it's *"))
    return folder


@pytest.fixture
def two_years(lake, tmp_path):
    folder = folder_with(tmp_path / "pdfs", 1)
    (folder / "later.pdf").write_bytes(filing(2, 2022).pdf)
    ingest(lake, folder)
    publish(lake)


def deepform(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def test_load_gives_floats_and_datetimes_for_one_year_or_all(two_years):
    buys = deepform_dagster.load("buys")
    assert buys["amount"].tolist() == list(map(float, GROSS))
    assert (buys["flight_to"] - buys["flight_from"]).dt.days.min() >= 0
    assert deepform_dagster.load("spending", 2022)["amount"].sum() == pytest.approx(float(GROSS[1]))
    with pytest.raises(DeepformError, match="no release for 2018; choose from 2020, 2022"):
        deepform_dagster.load("buys", 2018)
    with pytest.raises(DeepformError, match="no table 'ads'"):
        deepform_dagster.load("ads")


def test_sql_prints_a_table_or_writes_one(two_years, tmp_path):
    query = "SELECT sum(s.amount) FROM Spending s JOIN sponsors USING (sponsor_id, election_year)"
    assert f" {sum(GROSS)} |" in deepform("sql", query)
    assert f" {GROSS[0]} |" in deepform("sql", query, "--year", 2020)
    deepform("sql", "SELECT contract_num FROM buys", "-o", tmp_path / "out.xlsx")
    [sheet] = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert sheet["A2"].value == filing(1).label.values["contract_num"]
    with pytest.raises(DeepformError, match=r"ads does not exist.*The tables are spending"):
        deepform("sql", "FROM ads")


def test_each_release_has_a_workbook_with_its_totals(two_years, home):
    book = openpyxl.load_workbook(home / "release" / "2020" / "dataset.xlsx")
    assert book.sheetnames == ["spending", "buys", "sponsors", "stations"]
    for sheet in book:
        [amounts] = [
            column[1:] for column in sheet.iter_cols(values_only=True) if column[0] == "amount"
        ]
        assert sum(filter(None, amounts)) == pytest.approx(float(GROSS[0]))


def test_a_release_that_is_being_replaced_is_not_read(two_years, home):
    (home / "release" / "2022" / "datapackage.json").unlink()
    with pytest.raises(DeepformError, match="2022 is being replaced"):
        deepform_dagster.load("buys")


def test_asking_without_a_release_creates_nothing(home):
    with pytest.raises(DeepformError, match="there is no release"):
        deepform("sql", "FROM buys")
    assert not home.exists()


def test_help_groups_the_commands_and_gives_flags_no_type():
    assert deepform("--version").startswith("deepform 0.")
    assert "For reporting" in deepform("--help")
    for command in ([], ["run"], ["tagger"], ["doccano", "export"]):
        assert "<bool>" not in deepform(*command, "--help")
