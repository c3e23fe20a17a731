"""What a correction does to the dataset and the labels, whatever happens afterwards."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest

from deepform_dagster.pipeline import corrections
from deepform_dagster.pipeline.corrections.reviews import section_of
from deepform_dagster.pipeline.current import current
from deepform_dagster.pipeline.training import training_examples
from deepform_dagster.review.app import create_app
from deepform_dagster.schema.doubts import Doubt, doubt_columns
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.kinds import Section
from deepform_dagster.workshop.recipe import train_model
from deepform_dagster_tests.pipeline.helpers import ingest
from deepform_dagster_tests.review.helpers import (
    BUNDLE,
    INVOICE,
    ORDER,
    Reviewer,
    documents_of,
    hash_of,
    new_model,
    pdf_of,
    url_of,
)

AS_ONE = [Section(1, 2, "contract")]
AS_TWO = [Section(1, 1, "contract"), Section(2, 2, "disclosure")]


def split_of(lake, file_id):
    return list(map(section_of, documents_of(lake, file_id)))


def test_a_correction_is_recorded_marked_and_outlives_a_new_model(lake, ana):
    ana.correct(url_of(ORDER), gross_amount="46,877.5")
    [entry] = corrections.table(lake).read().to_pylist()
    said = [entry[name] for name in ("reviewer", "field", "old_value", "new_value")]
    assert said == ["ana", "gross_amount", "55150.00", "46877.50"]
    new_model(lake, ORDER, gross_amount=Decimal(1), agency="Read Anew")
    [row] = documents_of(lake, ORDER)
    assert (row["gross_amount"], row["corrected_fields"]) == (Decimal("46877.50"), "gross_amount")
    assert row["gross_amount_box"] == row["net_amount_box"]  # where the typed value is printed
    assert row["agency"] == "Read Anew" and not row["lines_add_up"]
    assert corrections.labels(lake)[hash_of(ORDER)].values == {"gross_amount": row["gross_amount"]}


def test_line_items_follow_a_corrected_gross(lake, ana):
    before = list(current(lake).line_items)
    new_model(lake, ORDER, gross_amount=Decimal(5), lines_add_up=False)
    ana.correct(url_of(ORDER), gross_amount="$55,150.00")
    assert documents_of(lake, ORDER)[0]["lines_add_up"]
    assert list(current(lake).line_items) == before


def test_an_accepted_document_keeps_every_value_and_leaves_the_queue(lake, ana):
    [before] = documents_of(lake, ORDER)
    ana.accept(url_of(ORDER))
    assert ana.listed() == [INVOICE]
    assert documents_of(lake, ORDER)[0]["corrected_fields"] is None
    new_model(lake, ORDER, station="KBAD", **doubt_columns([Doubt("uncertain_kind")]))
    [row] = documents_of(lake, ORDER)
    assert (row["station"], row["needs_review"]) == ("KXQW", False)
    label = corrections.labels(lake)[hash_of(ORDER)]
    assert label.values == {name: before[name] for name in FIELDS}
    assert label.sections == (section_of(before),)


def test_a_correction_settles_only_the_doubt_about_its_field(lake, ana):
    ana.correct(url_of(ORDER), gross_amount="1", net_amount="1")
    assert documents_of(lake, ORDER)[0]["review_reason"] == "pages are missing"
    assert ana.listed() == [INVOICE, ORDER]


@pytest.mark.parametrize(("seen", "later"), [(AS_TWO, AS_ONE), (AS_ONE, AS_TWO)])
def test_a_correction_outlives_a_model_that_splits_the_file_differently(lake, ana, seen, later):
    new_model(lake, BUNDLE, seen)
    ana.correct(url_of(BUNDLE, seen[-1].first_page), advertiser="Friends of Otis")
    new_model(lake, BUNDLE, later)
    assert split_of(lake, BUNDLE) == seen
    assert documents_of(lake, BUNDLE)[-1]["advertiser"] == "Friends of Otis"
    assert documents_of(lake, BUNDLE)[0]["lines_add_up"]
    ana.post("/undo")
    assert split_of(lake, BUNDLE) == later


def test_a_fixed_split_is_read_again_marked_taught_and_undone(lake, ana):
    new_model(lake, BUNDLE, [Section(1, 2, "disclosure")])
    assert documents_of(lake, BUNDLE)[0]["gross_amount"] is None
    ana.split(BUNDLE, {1: "contract", 2: "disclosure"})
    new_model(lake, BUNDLE, AS_ONE)
    order, form = documents_of(lake, BUNDLE)
    assert (order["gross_amount"], order["lines_add_up"]) == (Decimal("3571.50"), True)
    assert [order["corrected_fields"], form["corrected_fields"]] == [
        "last_page; kind",
        "first_page",
    ]
    assert ana.listed("show=corrected") == [BUNDLE, BUNDLE]
    assert corrections.labels(lake)[hash_of(BUNDLE)].sections == tuple(AS_TWO)
    ana.post("/undo")
    assert split_of(lake, BUNDLE) == AS_ONE


def test_a_new_split_keeps_corrections_but_not_the_acceptance(lake, ana):
    ana.correct(url_of(INVOICE), agency="Someone Else", accept="")
    page = ana.split(INVOICE, {1: "invoice", 2: "other"})
    assert not page.select(".notice.accept")
    first, second = documents_of(lake, INVOICE)
    assert first["agency"] == "Someone Else" != second["agency"]


def test_undoing_a_split_keeps_an_attachments_correction_out_of_the_contract(lake, ana):
    new_model(lake, BUNDLE, AS_ONE)
    split = ana.split(BUNDLE, {1: "contract", 2: "disclosure"}).select_one(".saved button")
    ana.correct(url_of(BUNDLE, 2), advertiser="Only the Form's")
    page = ana.post("/undo", {"change_id": split["value"]})
    assert "set aside: Advertiser (Only the Form's)" in page.text
    [contract] = documents_of(lake, BUNDLE)
    assert "Fenmere" in contract["advertiser"].title()
    ana.post("/undo", {"change_id": page.select_one(".undone [name=change_id]")["value"]})
    assert documents_of(lake, BUNDLE)[1]["advertiser"] == "Only the Form's"


def test_a_contract_keeps_its_corrections_when_it_takes_in_the_page_before_it(lake, ana):
    new_model(lake, BUNDLE, [Section(1, 1, "other"), Section(2, 2, "contract")])
    ana.correct(url_of(BUNDLE), agency="The Letter's", station="KLET")
    ana.correct(url_of(BUNDLE, 2), agency="The Contract's")
    ana.split(BUNDLE, {1: "contract"})
    [row] = documents_of(lake, BUNDLE)
    assert (row["agency"], row["station"]) == ("The Contract's", "WZJQ")


def test_undo_adds_to_the_record_and_can_be_undone(lake, ana, ben):
    ana.correct(url_of(ORDER), station="kaaa-tv")
    ana.correct(url_of(ORDER), station="KBBB")
    ben.correct(url_of(ORDER), agency="")
    before = corrections.table(lake).read()
    ana.post("/undo")
    [row] = documents_of(lake, ORDER)
    assert (row["station"], row["agency"]) == ("KAAA", None)
    assert corrections.table(lake).read()[:-1] == before
    restore = {"change_id": ben.open("/history").select_one(".undone [name=change_id]")["value"]}
    ben.post("/undo", restore)
    assert documents_of(lake, ORDER)[0]["station"] == "KBBB"
    assert "already been undone" in ben.post("/undo", restore, 400).text


def test_two_reviewers_with_one_document_open_lose_nothing(lake, ana, ben):
    url = url_of(ORDER)
    stale = ben.form(url)
    ana.correct(url, gross_amount="50,100")
    ben.post(url, stale | {"station": "KBEN"})
    for clash in ({"accept": ""}, {"gross_amount": "50,200"}):
        page = ben.post(url, stale | clash, 409)
        assert "ana changed Gross to $50,100.00" in page.text
    assert page.select_one("#gross_amount")["value"] == "50,200"
    [row] = documents_of(lake, ORDER)
    assert (row["gross_amount"], row["station"], row["needs_review"]) == (50100, "KBEN", True)


def test_two_servers_saving_at_once_lose_nothing(lake, ana):
    jobs = {"agency": ana, "linked_num": Reviewer(create_app(), "ben")}

    def work(field):
        for number in range(6):
            jobs[field].correct(url_of(ORDER), **{field: f"Take {number}"})

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, jobs))
    assert len(corrections.table(lake).read()) == 12
    assert [ana.form(url_of(ORDER))[field] for field in jobs] == ["Take 5", "Take 5"]


def test_a_correction_reaches_every_copy_of_its_file(lake, ana, tmp_path):
    ana.correct(url_of(ORDER), flight_to="Sep 27, 2020")
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "again.pdf").write_bytes(pdf_of(ORDER))
    ingest(lake, tmp_path / "more")
    assert documents_of(lake, "again")[0]["flight_to"] == date(2020, 9, 27)


def test_every_reviewed_document_of_a_bundle_can_be_trained_on(lake, ana):
    ana.accept(url_of(BUNDLE))
    ana.correct(url_of(BUNDLE, 2), agency="None Such")
    main, later = training_examples(lake)
    assert main.label.values["contract_num"] == "661204"
    assert (later.label.values, [p.number for p in later.pages]) == ({"agency": "None Such"}, [2])
    model = train_model([main, later], settings={"generated_filings": 8, "rounds": 2}).model
    assert hash_of(BUNDLE) in model.trained_on
