from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from deepform_dagster.extraction.filing import extract_filing
from deepform_dagster.models.model import shipped_model
from deepform_dagster.reading.page import Box
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples import history
from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.filing import random_filing, render
from deepform_dagster.schema.documents import DOCUMENTS, LINE_ITEMS
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.kinds import Section
from deepform_dagster.workshop.evaluation import report_on
from deepform_dagster_tests.models.pages import page_of

UNSEEN = 1_000_000  # training uses the seeds from 0
INVOICE = """
WQXZ                                 INVOICE                         Page 1 of {pages}

Advertiser      {advertiser:30}   Invoice #      482913-1
Agency          Kestrel Media Group              Order #        482913
Flight Dates    10/05/20 - 10/18/20              Invoice Date   10/25/20
Station         WQXZ

                                       Gross Total          {gross}
                                       Agency Commission      $450.00
                                       Net Amount Due       $2,550.00
"""


def invoice(advertiser="Friends of the Harbor", gross="$3,000.00", pages=1, **options):
    return [page_of(INVOICE.format(advertiser=advertiser, gross=gross, pages=pages), **options)]


def documents_in(pages, **options):
    return extract_filing(pages, shipped_model(), **options).documents


def test_layouts_that_training_never_saw_are_read():
    filings = [random_filing(UNSEEN + seed) for seed in range(80)]
    scores = report_on(
        (filing.label, extract_filing(read_pdf(filing.pdf), shipped_model())) for filing in filings
    ).scores
    assert scores["five_fields"] >= 94
    assert scores["five_fields_accepted"] >= 98
    assert min(scores[field] for field in (*FIELDS, "kind")) >= 85


def test_a_row_has_every_column_and_each_value_its_place():
    pages = invoice()
    [row] = documents_in(pages)
    assert set(DOCUMENTS.names) - set(row) == {"file_id", "source", "sha256", "error"}
    assert (row["contract_num"], row["invoice_num"]) == ("482913", "482913-1")
    assert (row["flight_to"], row["net_amount"]) == (date(2020, 10, 18), Decimal(2550))
    assert row["linked_num"] is row["linked_num_box"] is None
    word = pages[0].words.index("$3,000.00")
    assert Box.parse(row["gross_amount_box"]) == pages[0].box_around([word])


def test_an_invoice_that_prints_no_order_stands_for_one():
    text = INVOICE.format(advertiser="Friends of the Harbor", gross="$3,000.00", pages=1)
    [row] = documents_in([page_of(text.replace("Order #        482913", ""))])
    assert row["contract_num"] == "482913"


def test_a_cancelled_order_is_worth_nothing_though_its_lines_are_printed():
    buy = random_buy(UNSEEN)
    cancelled = replace(history.cancelled(buy), struck_lines=buy.lines)
    [row] = documents_in(read_pdf(render(cancelled).pdf))
    assert row["gross_amount"] == 0


def test_a_bundle_is_split_and_its_contract_is_main():
    buy = random_buy(UNSEEN, rep_num="26811470")
    filing = render([history.disclosure(buy), history.rep_order(buy), buy, random_buy(UNSEEN + 1)])
    rows = documents_in(read_pdf(filing.pdf))
    found = [Section(row["first_page"], row["last_page"], row["kind"]) for row in rows]
    assert found == list(filing.label.sections)
    assert [row["is_main"] for row in rows] == [False, False, True, False]
    assert (rows[0]["advertiser"], rows[0]["gross_amount"]) == (buy.advertiser, None)


def test_a_page_one_of_three_alone_is_flagged():
    [row] = documents_in(invoice(pages=3))
    assert row["has_missing_pages"]
    assert "pages are missing" in row["review_reason"]


@pytest.mark.parametrize("seed", range(8))
def test_a_menu_or_a_tax_form_is_no_confident_buy(seed):
    rows = documents_in(read_pdf(random_filing(UNSEEN + seed, form="unrelated").pdf))
    assert {(row["kind"], row["needs_review"]) for row in rows} == {("other", True)}


def test_a_blank_file_is_one_row_that_says_so():
    [row] = documents_in([page_of(""), page_of("", number=2)])
    assert (row["last_page"], row["review_reason"]) == (2, "no text was found")


def test_a_doubtful_word_takes_the_second_readers_spelling():
    pages = invoice("Friends of the Harbcr", doubtful={"Harbcr"})
    [row] = documents_in(pages, second_look=lambda page, box: "Fr1ends of the Harbor")
    assert row["advertiser"] == "Friends of the Harbor"


def test_a_name_joined_by_slashes_takes_it_too():
    pages = invoice("Pol/K Loeffier/R/SEN/GA", doubtful={"Loeffier/R/SEN/GA"})
    [row] = documents_in(pages, second_look=lambda page, box: "Pol/K Loeffler/R/SEN/GA")
    assert row["advertiser"] == "Pol/K Loeffler/R/SEN/GA"


def test_a_clear_copy_of_a_doubtful_word_comes_before_the_second_reader():
    text = INVOICE.format(advertiser="Friends of the Harbcr", gross="$3,000.00", pages=1)
    pages = [page_of(f"{text}\nHarbor", doubtful={"Harbcr"})]
    [row] = documents_in(pages, second_look=lambda page, box: "Friends of the Harber")
    assert row["advertiser"] == "Friends of the Harbor"


@pytest.mark.parametrize(("seen", "is_taken"), [("$3,000.00", True), ("$8,000.00", False)])
def test_a_gross_that_ocr_lost_is_taken_only_if_the_arithmetic_holds(seen, is_taken):
    [row] = documents_in(invoice(gross="S~,", doubtful=set()), second_look=lambda page, box: seen)
    assert (row["gross_amount"] == Decimal(seen.strip("$").replace(",", ""))) == is_taken
    assert is_taken or row["needs_review"]


def test_legible_pages_get_no_second_look():
    looks = []
    documents_in(invoice(doubtful=set()), second_look=lambda page, box: looks.append(box))
    assert looks == []


# The shipped model was trained on these, so they guard reading and candidates, not accuracy.
@pytest.mark.parametrize(
    ("prefix", "field", "value"),
    [
        ("c442b691", "gross_amount", Decimal(0)),  # cancelled, its lines still printed
        ("5a06973b", "gross_amount", Decimal("-76.50")),
        ("414560-w", "gross_amount", Decimal(184300)),  # runs into the column before it
        ("7b9c8208", "station", "EFOX"),
        ("0bf61362", "agency", "STRATEGIC MEDIA SERVICES"),  # its second line is a caption's word
        ("414978-c", "advertiser", "AMERICANS FOR PROSPERITY"),  # typewritten
    ],
)
def test_real_filings(corpus_pdf, prefix, field, value):
    assert documents_in(read_pdf(corpus_pdf(prefix).read_bytes()))[0][field] == value


WORDS = st.sampled_from([
    *("Advertiser:", "Order", "#", "Total", "Gross", "Net", "Rate", "Spots", "Amount", "Date"),
    *("Length", "Page", "1", "of", "0", "999999", "482913-1", "WQXZ", "Harbor", "-", "/", ":30"),
    *("$0.00", "($76.50)", "$999,999,999,999.99", "10/05/20", "12/31/69", "2/29", "é", "   ", "\n"),
])  # fmt: skip
HUGE = """
Line    Start Date    End Date    Program    Length    Spots     Rate
1       10/05/20      10/11/20    News       :30       999999    $999,999,999,999.99
"""


@given(st.lists(st.lists(WORDS, max_size=120).map(" ".join), min_size=1, max_size=3), st.booleans())
@example([INVOICE + HUGE], False)
def test_any_pages_give_rows_that_cover_them_and_fit_the_schema(texts, is_scan):
    doubtful = {"-", "/", "é"} if is_scan else None
    pages = [page_of(text, number=n, doubtful=doubtful) for n, text in enumerate(texts, 1)]
    documents, line_items = extract_filing(pages, shipped_model())
    covered = [n for row in documents for n in range(row["first_page"], row["last_page"] + 1)]
    assert covered == [page.number for page in pages]
    assert DOCUMENTS.from_rows(documents)["is_main"].to_pylist().count(True) == 1
    assert len(LINE_ITEMS.from_rows(line_items)) == len(line_items)
