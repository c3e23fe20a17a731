import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.misreadings import mend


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
        ("POLIBlake", "POL/Blake"),
        ("S1,250.00", "$1,250.00"),
        ("$2O0", "$200"),
        ("110/05/20", "10/05/20"),
        ("1410/05/20", "14 10/05/20"),
        ("10/05/206:59", "10/05/20 6:59"),
    ],
)
def test_neighbours_decide(read, meant):
    assert mend(read) == meant


@pytest.mark.parametrize(
    "word",
    ["McIntyre", "WOC12390987", "AB3001OH", "Illinois", "Al", "III", "Oct10/12",
     "No.10", "TVIowa", "RadioInvoices", "POL/Ill", "I/O/II", "JUL04/12", "NBCUniversal",
     "POLITICAL", "I-95", "C/O", "2020O1H"],
)  # fmt: skip
def test_real_mixtures_stay(word):
    assert mend(word) == word


@given(st.from_regex(r"\$?\d{1,3}(,\d{3})*\.\d\d|\d\d?/\d\d?/\d\d|\d+(-\d)?", fullmatch=True))
def test_figures_stay(word):
    assert mend(word) == word
