from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from deepform_dagster.extraction.taught import TaughtSplitter
from deepform_dagster.models.cells import sheet_of
from deepform_dagster.models.model import is_intact, load_model, shipped_model
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples.filing import random_filing
from deepform_dagster.schema.kinds import KINDS, Section
from deepform_dagster.workshop import promotion
from deepform_dagster.workshop.evaluation import evaluate, extract_example
from deepform_dagster.workshop.labels.label import Example, Label
from deepform_dagster.workshop.labels.manifests import read_manifests
from deepform_dagster.workshop.teaching import teach
from deepform_dagster_tests.models.pages import page_of
from deepform_dagster_tests.workshop.odd_template import SURNAMES, odd_example, odd_filing


@pytest.fixture(autouse=True)
def few_reference_filings(monkeypatch):
    monkeypatch.setattr(promotion, "REFERENCE_SEEDS", promotion.REFERENCE_SEEDS[:5])


@pytest.fixture(scope="module")
def odd():
    return [odd_example(number) for number in range(12)]


@pytest.fixture(scope="module")
def taught(odd):
    return teach(shipped_model(), odd[:3])


def relabelled(example, **values):
    label = replace(example.label, values=example.label.values | values)
    return Example(label, example.pages, example.sha256)


def test_three_documents_make_the_rest_of_their_template_right(odd, taught, tmp_path):
    assert evaluate(shipped_model(), odd[3:]).scores["five_fields"] < 80
    taught.model.save(tmp_path)
    assert is_intact(tmp_path)
    report = evaluate(load_model(tmp_path), odd[3:])
    assert report.errors == [] and report.scores["split_singles"] == 100
    assert promotion.challenge(shipped_model(), taught, odd[:3]).is_won


def test_pages_numbered_through_several_orders_stay_apart(odd, taught):
    class Apart:
        def classify(self, sheets):
            return np.ones(len(sheets)), np.full((len(sheets), len(KINDS)), 1 / len(KINDS))

    def starts(*numbers):
        pdfs = [odd_filing(number, f"Page {page}")[1] for page, number in enumerate(numbers, 1)]
        sheets = [sheet_of(read_pdf(pdf)[0]) for pdf in pdfs]
        return list(TaughtSplitter(Apart(), taught.model.layouts).classify(sheets)[0] > 0.5)

    assert starts(4, 4) == [True, False]
    assert starts(4, 5) == [True, True]


def test_unnumbered_pages_with_other_numbers_are_other_documents(taught):
    class Together:
        def classify(self, sheets):
            return np.zeros(len(sheets)), np.full((len(sheets), len(KINDS)), 1 / len(KINDS))

    sheets = [sheet_of(read_pdf(odd_filing(number)[1])[0]) for number in (4, 5, 5)]
    starts, _ = TaughtSplitter(Together(), taught.model.layouts).classify(sheets)
    assert list(starts[1:] > 0.5) == [True, False]


def docket(number, *, station="KQXZ", second_day=None):
    """Its first day is printed twice, unless it is given another for the second place."""
    day = date(2026, 10, 5 + number)
    text = f"""
    Airtime Docket                     Issued through the traffic desk
    Outlet      {station:22} Ledger desk   North wing
    Patron      {SURNAMES[number]:22} Clearance     Granted

    Opens       {day:%m/%d/%Y}

    Launch      {second_day or day:%m/%d/%Y}
    Keep this docket                   Queries go to the desk
    Start Date  09/0{1 + number}/2026          Total         $9{number}00.00"""
    values = {"flight_from": day, "station": station.replace(", ", "+")}
    label = Label(f"docket-{number}", values, (Section(1, 1, "contract"),))
    return Example(label, [page_of(text)], str(number))


def test_two_places_that_always_agreed_leave_a_doubt_when_they_differ():
    model = teach(shipped_model(), [docket(number) for number in range(3)]).model
    [agreeing] = extract_example(docket(3), model).documents
    assert agreeing["flight_from"] == date(2026, 10, 8) and agreeing["flight_from_confidence"] > 0.9
    [differing] = extract_example(docket(3, second_day=date(2026, 10, 12)), model).documents
    assert differing["flight_from_confidence"] < 0.9


def test_a_list_of_stations_is_whole_though_each_taught_document_had_one():
    taught = [docket(number, station=f"{number + 1}471") for number in range(3)]
    model = teach(shipped_model(), taught).model
    [row] = extract_example(docket(3, station="1361, 9565"), model).documents
    assert row["station"] == "1361+9565"


def test_other_layouts_are_read_exactly_as_before(taught):
    for filing in map(random_filing, range(5000, 5015)):
        example = Example(filing.label, read_pdf(filing.pdf), "")
        before, after = (extract_example(example, m) for m in (shipped_model(), taught.model))
        unversioned = [[r | {"model_version": ""} for r in e.documents] for e in (before, after)]
        assert unversioned[0] == unversioned[1]


def test_a_layout_is_kept_when_later_labels_are_of_others(odd, taught):
    filing = random_filing(1)
    again = teach(taught.model, [Example(filing.label, read_pdf(filing.pdf), "1")])
    assert evaluate(again.model, odd[3:]).errors == []
    assert not promotion.challenge(taught.model, again, odd[:1]).is_won


def test_more_documents_replace_what_was_taught_of_their_layout(odd, taught):
    again = teach(taught.model, odd[:5])
    assert len(again.model.layouts) == len(taught.model.layouts)
    assert set(again.report.extractions) == {"odd-3", "odd-4"}  # the others are not held out


def test_corrections_of_single_fields_teach_those_fields(odd):
    corrected = [
        Example(
            replace(e.label, values={"contract_num": e.label.values["contract_num"]}, sections=()),
            e.pages,
            e.sha256,
        )
        for e in odd[:3]
    ]
    assert evaluate(teach(shipped_model(), corrected).model, odd[3:]).scores["contract_num"] == 100


def test_labels_of_a_buy_that_give_no_kind_still_make_it_a_buy(odd):
    class SaysOther:
        def classify(self, sheets):
            chances = [{"other": 0.8, "contract": 0.2}.get(kind, 0.0) for kind in KINDS]
            return np.ones(len(sheets)), np.array([chances] * len(sheets))

        def save(self, folder):
            """It has nothing to store."""

    kindless = [Example(replace(e.label, sections=()), e.pages, e.sha256) for e in odd[:3]]
    model = teach(replace(shipped_model(), splitter=SaysOther()), kindless).model
    [row] = extract_example(odd[5], model).documents
    assert (row["kind"], row["needs_review"]) == ("contract", False)


def test_labels_that_overturn_a_well_known_layout_are_not_promoted(shared, corpus_pdf):
    labels = read_manifests([shared / "corpus" / "labels.jsonl"])
    invoices = [
        Example(label, read_pdf(corpus_pdf(label.file_id).read_bytes()), label.file_id)
        for label in [
            each
            for each in labels
            if each.family == "wideorbit" and each.values["invoice_num"] and not each.is_scanned
        ][:6]
    ]
    wrong = [relabelled(e, contract_num=e.label.values["invoice_num"]) for e in invoices]
    contest = promotion.challenge(shipped_model(), teach(shipped_model(), wrong), wrong)
    assert not contest.is_won and "contract_num is wrong in" in contest.reason


def test_the_shipped_model_referees_a_generated_layout_that_it_knows(odd, taught, monkeypatch):
    monkeypatch.setattr(promotion, "shipped_model", lambda: taught.model)
    wrong = [
        relabelled(e, advertiser=e.label.values["agency"], agency=e.label.values["advertiser"])
        for e in odd[3:6]
    ]
    contest = promotion.challenge(taught.model, teach(taught.model, wrong), wrong)
    assert not contest.is_won and "worse by the shipped model" in contest.reason
