import numpy as np
import pypdfium2 as pdfium

from deepform_dagster.samples import history
from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.filing import render
from deepform_dagster.samples.scan import scan

BUY = random_buy(4)
PDF = render([BUY, history.disclosure(BUY)]).pdf


def test_a_scan_is_turned_pictures_without_text():
    original = pdfium.PdfDocument(PDF)
    scanned = pdfium.PdfDocument(scan(PDF, rotation=90, dpi=72))
    assert len(scanned) == len(original)
    assert scanned[0].get_textpage().count_chars() == 0
    before, after = (pdf[0].render(grayscale=True).to_numpy() for pdf in (original, scanned))
    assert np.corrcoef(np.rot90(before).ravel(), after.ravel())[0, 1] > 0.9


def test_noise_is_seeded():
    first, again, other = (scan(PDF, dpi=50, noise=0.5, is_bilevel=True, seed=n) for n in (1, 1, 2))
    assert first == again != other
