"""Generated twins of real traffic systems' forms, each with the trap that its original has."""

from statistics import mean

import pytest

from deepform_dagster.extraction.filing import extract_filing
from deepform_dagster.models.model import shipped_model
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples.filing import system_filing
from deepform_dagster.samples.system_forms import systems
from deepform_dagster.workshop.evaluation import report_on
from deepform_dagster_tests.models.pages import page_of

UNSEEN = 1_000_000  # training uses the seeds from 0


def report_of(filings):
    return report_on(
        (filing.label, extract_filing(read_pdf(filing.pdf), shipped_model())) for filing in filings
    )


def test_every_system_is_read_in_a_style_that_training_never_saw():
    scores = report_of(system_filing(UNSEEN + n, name) for n, name in enumerate(systems())).scores
    assert min(scores["five_fields"], scores["kind"]) >= 96
    assert min(scores[field] for field in ("station", "agency", "product", "estimate_num")) >= 90


@pytest.mark.parametrize(
    ("system", "fields"),
    [
        ("radio order with an uncaptioned block", {"advertiser", "agency"}),
        ("radio order with a captioned name", {"station"}),  # named only in its lines
        ("radio order with its flight at the foot", {"flight_from", "flight_to"}),
        ("radio invoice with a loose name", {"advertiser", "flight_from", "flight_to"}),
        ("cable order with a report summary", {"gross_amount", "net_amount", "flight_to"}),
        ("cable traffic report", {"station", "gross_amount"}),  # a subtotal for each syscode
        ("buy report at net rates", {"kind", "contract_num", "gross_amount", "net_amount"}),
        ("agency's order under the sponsor's name", {"kind", "advertiser", "agency"}),
        ("platform printout", {"kind", "contract_num"}),
        ("network flowchart", {"contract_num", "gross_amount"}),
    ],
)
def test_a_trap_of_a_real_layout(system, fields):
    """Some of the invented names are hard on purpose: a sponsor may sound like an agency."""
    scores = report_of(system_filing(UNSEEN + seed, system) for seed in range(20)).scores
    assert mean(scores[field] for field in fields) >= 85


def test_a_plumbers_invoice_is_no_buy():
    text = """
    Oxbow Heating                              INVOICE                    Page 1 of 1

    Customer        Edith Ashbrook             Invoice #      48291
    Period          10/05/20 - 10/18/20        Order #        7713

    Date        Description          Qty      Rate       Amount
    10/05/20    New boiler valve     2        $150.00    $300.00

                                       Gross Total       $300.00
    """
    documents, line_items = extract_filing([page_of(text)], shipped_model())
    assert ([row["kind"] for row in documents], line_items) == (["other"], [])


SCHEDULE = """
    Daypart     Length    Spots     Rate      Total
    6a-10a      :60       10        $40.00    $400.00
    3p-7p       :60       20        $30.00    $600.00
"""


def read(text):
    [row] = extract_filing([page_of(text)], shipped_model()).documents
    return row


@pytest.mark.parametrize(
    "line", ["12 Elm St - Boise, ID 83702 - (208) 555-0196", "Tel (208) 555-0196"]
)
def test_a_letterheads_phone_or_zip_code_is_no_order_number(line):
    row = read(f"""
    Redwing Media Partners
    {line}
    TIME ORDER

    Station:  KQXZ-FM                    Estimate:  412
    Client:   Ossmere for Senate         Flight:    10/05/2026 - 10/18/2026
    {SCHEDULE}
                          Gross Total   $1,000.00""")
    assert (row["contract_num"], row["advertiser"]) == (None, "Ossmere for Senate")


def test_an_agency_may_be_named_in_a_captions_words():
    row = read(f"""
    KQXZ-FM                 CONTRACT

    ADVERTISER              AGENCY                       CONTRACT NO.
    Ossmere for Senate      Pinnacle Buying Service      481516

    Flight:    10/05/2026 - 10/18/2026
    {SCHEDULE}
                          Gross Total   $1,000.00""")
    assert row["agency"] == "Pinnacle Buying Service"


def test_a_cable_order_names_each_system_over_its_own_lines():
    row = read(f"""
    Prairie Cable Media                  Sales Contract

    Advertiser:  Ossmere for Senate      Contract:  481516
    Agency:      Redwing Media           Period:    10/05/2026 - 10/18/2026

    System: 2296 North County
    {SCHEDULE}
    System: 4736 South County
    {SCHEDULE}
                       Contract Gross   $2,000.00""")
    assert (row["station"], row["gross_amount"]) == ("2296+4736", 2000)
