"""Figures that OCR has broken up."""

import numpy as np
import pytest

from deepform_dagster.reading.page import Page
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.reading.typewriting import with_whole_figures
from deepform_dagster.samples.printer import Printer, pdf_of
from deepform_dagster.samples.scan import scan
from deepform_dagster.samples.style import Style
from deepform_dagster.values import parse_amount


def line(text, pitch=6.0):
    """A space is a letter wide, and `^` is a gap of a quarter of the line's height."""
    words, boxes, x = [], [], 0.0
    for typed in text.split(" "):
        for word in filter(None, typed.split("^")):
            words.append(word)
            boxes.append((x, 0, x + pitch * len(word), 10))
            x += pitch * len(word) + 2.5
        x += pitch - 2.5 * bool(typed)
    return Page(1, 612, 792, words, np.float32(boxes), np.ones(len(words), np.float32), True)


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("2440 0^0", "2440.00"),
        ("$5^0 00", "$50.00"),
        ("9/1^4 7^/^9", "9/14 7/9"),
        ("2^,080^.00", "2,080.00"),
        ("M-F 1^4", "M-F 14"),
        ("30 1 4 NEWS^6", "30 1 4 NEWS 6"),
        ("2440   00", "2440 00"),
    ],
)
def test_typewritten_figures_are_put_together(read, meant):
    assert with_whole_figures(line(read)).words == meant.split()


def test_a_joined_figure_spans_its_parts():
    page = line("2440 0^0")
    assert with_whole_figures(page).box_around([0]) == page.box_around([0, 1, 2])


def test_narrow_spaces_are_real_in_other_type():
    assert with_whole_figures(line("1^4", pitch=4.5)).words == ["1", "4"]


def test_a_scanned_typewriters_points_and_commas_stay_in_their_figures():
    amounts = [f"{2214.25 + 3717.5 * row:,.2f}" for row in range(30)]
    sheet = Printer(Style(fixed={"font": ("Courier", "Courier-Bold"), "size": 8}))
    for row, amount in enumerate(amounts):
        sheet.text(60, 60 + 14 * row, f"CONTRACT TOTAL      {amount}")
    [page] = read_pdf(scan(pdf_of([sheet]), skew=1.5, is_bilevel=True))
    assert list(map(parse_amount, page.words[2::3])) == list(map(parse_amount, amounts))
