import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.reading.ocr.lookalikes import settle


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("33075.0O", "33075.00"),
        ("$l,2O5.50", "$1,205.50"),
        ("SEPl1/12", "SEP11/12"),
        ("O9/l4/26-1O/04/26", "09/14/26-10/04/26"),
        ("POL/BIake", "POL/Blake"),
        ("PoIitical", "Political"),
        ("47017I", "470171"),
        ("lowa", "Iowa"),
        ("lnc.", "Inc."),
        ("HAWAll", "HAWAII"),
        ("POLlTICAL", "POLITICAL"),
        ("C0NTRACT", "CONTRACT"),
    ],
)
def test_neighbours_decide(read, meant):
    assert settle(read) == meant


@pytest.mark.parametrize(
    "word",
    ["McIntyre", "WOC12390987", "AB3001OH", "Illinois", "Al", "III", "Oct10/12",
     "No.10", "TVIowa", "RadioInvoices", "POL/Ill", "I/O/II", "JUL04/12", "NBCUniversal"],
)  # fmt: skip
def test_real_mixtures_stay(word):
    assert settle(word) == word


@given(st.text("0123456789$,./-:()"))
def test_figures_stay(word):
    assert settle(word) == word
