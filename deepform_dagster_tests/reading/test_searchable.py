import numpy as np
import pypdfium2 as pdfium
import pytest

from deepform_dagster.reading.drawing import Drawing
from deepform_dagster.reading.images import render, render_upright
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.reading.searchable import searchable_copy
from deepform_dagster.reading.text_layer import read_text_layer
from deepform_dagster.samples.scan import scan
from deepform_dagster_tests.reading import awkward

KINDS = {
    "skewed": lambda pdf: awkward.with_rotate(awkward.shifted(scan(pdf, rotation=90, skew=4)), 90),
    "old OCR": awkward.with_old_ocr,
    "old OCR in a form": lambda pdf: awkward.overlaid(awkward.drawn(id), awkward.with_old_ocr(pdf)),
    "picture header": awkward.with_picture_header,
    "attached": lambda pdf: awkward.portfolio(a_pdf=awkward.encrypted(scan(pdf, rotation=180))),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_copy_is_upright_and_holds_just_the_words_read(kind, contract):
    data = KINDS[kind](contract.pdf)
    pages = read_pdf(data)
    copy = searchable_copy(data, pages)
    for page, pdf_page in zip(pages, pdfium.PdfDocument(copy), strict=True):
        layer, _ = read_text_layer(Drawing(pdf_page), page.number)
        assert layer.angle == pytest.approx(0, abs=0.1)
        assert sorted(layer.words) == sorted(page.words)
        longest = max(page.words, key=len)
        corner = layer.boxes[layer.words.index(longest), :2]
        assert np.abs(page.boxes[np.array(page.words) == longest, :2] - corner).max(1).min() < 3
        shown, wanted = render(pdf_page, 0.5), render_upright(data, page, 0.5)
        assert np.corrcoef(shown.ravel(), wanted.ravel())[0, 1] > 0.7


def test_a_scan_is_not_compressed_again(contract):
    data = scan(contract.pdf, skew=3)
    original = awkward.opened(data)
    [picture] = original.pages[0].Resources.XObject.values()
    assert picture.read_raw_bytes() in searchable_copy(data, read_pdf(data))
