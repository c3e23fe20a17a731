"""Figures that OCR has broken up."""

import numpy as np
import pytest

from deepform_dagster.extraction.line_items.typewriting import with_whole_figures
from deepform_dagster.reading.page import Page

from .typewriter import brief, typed_rows


def line(text, pitch=6.0, is_ocr=True):
    """A space is a letter wide, and `^` is a gap of a quarter of the line's height."""
    words, boxes, x = [], [], 0.0
    for typed in text.split(" "):
        for word in filter(None, typed.split("^")):
            words.append(word)
            boxes.append((x, 0, x + pitch * len(word), 10))
            x += pitch * len(word) + 2.5
        x += pitch - 2.5 * bool(typed)
    return Page(1, 612, 792, words, np.float32(boxes), np.ones(len(words), np.float32), is_ocr)


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("2440 0^0", "2440.00"),
        ("$5^0 00", "$50.00"),
        ("9/1^4 7^/^9", "9/14 7/9"),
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


def test_narrow_spaces_are_real_in_other_type_and_in_a_text_layer():
    assert with_whole_figures(line("1^4", pitch=4.5)).words == ["1", "4"]
    assert with_whole_figures(line("1^4", is_ocr=False)).words == ["1", "4"]


def test_a_total_that_takes_in_further_weeks_is_not_mended_to_one_weeks():
    text = """
Program   Len     Rate  Dates              Per Week  Spots  Total Cost
Daybreak  :30  $175 00  10/05/20-10/09/20         1      1     $875 00
                        10/19/20-10/23/20         4      4
"""
    assert brief(typed_rows(text, is_ocr=True)) == ["10/05-10/09 1x175", "10/19-10/23 4x175"]
