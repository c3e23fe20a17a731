from decimal import Decimal

import pytest

from deepform_dagster.extraction.filing import extract_filing
from deepform_dagster.models.model import shipped_model
from deepform_dagster_tests.models.pages import page_of

CONTRACT = """
WQXZ                                 CONTRACT                        Page 1 of 1

Advertiser      Friends of the Harbor            Contract #     482913
Agency          Kestrel Media Group              Version        {version}
Flight Dates    10/05/20 - 10/18/20              Print Date     09/25/20

Line   Start Date   End Date   Program        Days      Length   Spots   Rate      Amount
{line}

                                       Gross Total          {gross}
                                       {net}
"""
LINE = "1      10/05/20     10/11/20   Evening News   MTWTF--   :30      10      {}   {}"
LINES = {3000: LINE.format("$300.00", "$3,000.00"), 5200: LINE.format("$520.00", "$5,200.00")}


def read(lines, gross, net=None, version="Original Order", **options):
    net = f"Net Total            {net}" if net else ""
    text = CONTRACT.format(line=LINES.get(lines, ""), gross=gross, net=net, version=version)
    [row] = extract_filing([page_of(text, **options)], shipped_model()).documents
    return row


def test_sums_that_agree_need_no_review():
    row = read(3000, "$3,000.00", "$2,550.00")
    assert (row["doubts"], row["lines_add_up"]) == (None, True)


@pytest.mark.parametrize("net", [None, "$25,500.00"])
def test_lines_far_short_of_the_gross_are_doubted(net):
    row = read(3000, "$30,000.00", net)
    assert row["gross_amount"] == 30000
    assert "lines_disagree:gross_amount" in row["doubts"]


def test_a_printout_of_only_the_changed_lines_needs_no_review():
    row = read(3000, "$30,000.00", "$25,500.00", version="Highlighting Makegood 2")
    assert (row["gross_amount"], row["doubts"]) == (30000, None)


def test_a_misread_gross_gives_way_to_the_lines_and_the_net():
    row = read(5200, "$5,206.00", "$4,420.00", doubtful=set())
    assert row["gross_amount"] == Decimal(5200)
    assert row["lines_add_up"]


@pytest.mark.parametrize(("lines", "doubt"), [(5200, "lines_disagree"), (None, "net_disagrees")])
def test_a_gross_that_is_printed_wrong_is_kept_and_doubted(lines, doubt):
    row = read(lines, "$5,206.00", "$4,420.00")
    assert row["gross_amount"] == Decimal(5206)
    assert f"{doubt}:gross_amount" in row["doubts"]


def test_no_lines_do_not_add_up_to_nothing():
    row = read(None, "$0.00")
    assert (row["gross_amount"], row["lines_add_up"]) == (0, False)
