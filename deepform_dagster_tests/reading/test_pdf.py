"""However a filing is saved, it gives the fields of the clean original."""

from functools import partial

import numpy as np
import pikepdf
import pytest
from PIL import ImageOps

from deepform_dagster.extraction.filing import extract_filing
from deepform_dagster.models.model import shipped_model
from deepform_dagster.reading.images import render_upright
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.reading.second_look import read_region
from deepform_dagster.samples.scan import scan
from deepform_dagster.schema.fields import FIVE_FIELDS
from deepform_dagster_tests.reading import awkward

SAME_TEXT = {
    **{f"/Rotate {n}": partial(awkward.with_rotate, degrees=n) for n in (90, 180, 270)},
    **{f"drawn at {n}": partial(awkward.drawn_at_angle, degrees=n) for n in (90, 180, 270, 2)},
    "drawn sideways, shown upright": lambda pdf: awkward.with_rotate(
        awkward.drawn_at_angle(pdf, 90), 90
    ),
    "overprinted": awkward.overprinted,
    "crop box": awkward.cropped,
    "shifted origin": awkward.shifted,
    "pixel-sized": partial(awkward.resized, factor=200 / 72),
    "very long": partial(awkward.lengthened, height=14_400),
    "AES-256": awkward.encrypted,
    "AES-128": partial(awkward.encrypted, R=4),
    "RC4": partial(awkward.encrypted, R=3, aes=False, metadata=False),
    "junk before": lambda pdf: b"HTTP/1.1 200 OK\r\n<html>" + b"junk " * 1000 + pdf,
    "junk after": lambda pdf: pdf + b"\0" * 5000 + b"<html></html>",
    "no end mark": lambda pdf: pdf[: pdf.rindex(b"%%EOF")],
    "nothing after the trailer": lambda pdf: pdf[: pdf.rindex(b"startxref")],
    "wrong offsets": awkward.with_wrong_offsets,
    "wrong startxref": lambda pdf: pdf[: pdf.rindex(b"startxref")] + b"startxref\n7\n%%EOF",
    "no cross-references": lambda pdf: (
        pdf[: pdf.rindex(b"\nxref")] + pdf[pdf.rindex(b"\ntrailer") :]
    ),
    "object streams": lambda pdf: awkward.saved(
        awkward.opened(pdf), linearize=True, object_stream_mode=pikepdf.ObjectStreamMode.generate
    ),
}
NEEDS_OCR = {
    **{f"scanned at {n}": partial(scan, rotation=n) for n in (0, 90, 180, 270)},
    **{f"skewed {n}": partial(scan, skew=n) for n in (-4, 10)},
    "scan with /Rotate": lambda pdf: awkward.with_rotate(scan(pdf, skew=2), 90),
    "scan set upright by /Rotate": lambda pdf: awkward.with_rotate(scan(pdf, rotation=270), 270),
    "scan drawn sideways": lambda pdf: awkward.drawn_at_angle(scan(pdf), 90),
    "fax": partial(scan, dpi=150, noise=0.4, is_bilevel=True, skew=0.7),
    "600 dpi": partial(scan, dpi=600, is_bilevel=True),
    "shaded header": awkward.shaded,
    "handwriting": awkward.with_handwriting,
    "shifted letters": partial(awkward.with_wrong_letters, wrong=lambda n: 33 + (n + 7) % 94),
    "scrambled letters": partial(awkward.with_wrong_letters, wrong=lambda n: 97 + n * 7 % 26),
    "private-use letters": partial(awkward.with_wrong_letters, wrong=lambda n: 0xF000 + n),
    "old OCR": awkward.with_old_ocr,
    "old OCR, upside down": lambda pdf: awkward.with_rotate(awkward.with_old_ocr(pdf), 180),
    "old OCR under the picture": partial(awkward.with_old_ocr, is_under_picture=True),
    "picture header": awkward.with_picture_header,
    "sliced picture header": partial(awkward.with_picture_header, slices=70),
    "sideways picture header": lambda pdf: awkward.with_rotate(
        awkward.with_picture_header(pdf), 90
    ),
    "outlined header": partial(awkward.with_outlines, height=200),
    "white on black picture header": partial(awkward.with_picture_header, is_inverted=True),
    "white outlined header": partial(awkward.with_outlines, height=200, is_inverted=True),
    "negative": partial(awkward.pictured, edit=ImageOps.invert),
    "standard fax": partial(awkward.pictured, edit=awkward.as_standard_fax),
    "pasted as a stamp": awkward.pasted_as_stamp,
    "all outlines": partial(awkward.with_outlines, height=1000),
    "stamped scan": lambda pdf: awkward.overlaid(
        scan(pdf, rotation=180), awkward.drawn(lambda c: c.drawString(9, 5, "Received by fax"))
    ),
    "cropped scan": lambda pdf: awkward.cropped(scan(pdf)),
    "shifted scan": lambda pdf: awkward.shifted(scan(pdf)),
    "pixel-sized scan": lambda pdf: awkward.resized(scan(pdf), 200 / 72),
    "very long scan": lambda pdf: scan(awkward.lengthened(pdf, 4000)),
    "scan on a very long page": lambda pdf: awkward.lengthened(scan(pdf), 4000),
    "encrypted scan": lambda pdf: awkward.encrypted(scan(pdf)),
}
LIGHT_ON_DARK = {"white on black picture header", "white outlined header", "negative"}


def fields_of(data, pages):
    documents = extract_filing(pages, shipped_model(), partial(read_region, data)).documents
    [main] = [row for row in documents if row["is_main"]]
    return {field: main[field] for field in FIVE_FIELDS}


def assert_boxes_lie_on_ink(data, page):
    scale = 1200 / page.width
    is_ink = render_upright(data, page, scale) < 150
    is_boxed = np.zeros_like(is_ink)
    for x0, y0, x1, y1 in (page.boxes * scale).round().astype(int).clip(0):
        is_boxed[y0:y1, x0:x1] = True
    assert is_ink[is_boxed].mean() > 5 * is_ink[~is_boxed].mean()


@pytest.fixture(scope="module")
def labeled(contract):
    return {field: contract.label.values[field] for field in FIVE_FIELDS}


@pytest.mark.parametrize("kind", SAME_TEXT)
def test_a_sound_text_layer_is_read_exactly(kind, contract, labeled):
    data = SAME_TEXT[kind](contract.pdf)
    pages = read_pdf(data)
    for page, clean in zip(pages, read_pdf(contract.pdf), strict=True):
        assert not page.is_ocr and not page.error
        assert sorted(page.words) == sorted(clean.words)
        boxes = page.boxes * clean.width / page.width
        for word, box in zip(clean.words, clean.boxes, strict=True):
            assert np.abs(boxes[np.array(page.words) == word] - box).max(axis=1).min() < 1
    assert fields_of(data, pages) == labeled
    assert_boxes_lie_on_ink(data, pages[0])


@pytest.mark.parametrize("kind", NEEDS_OCR)
def test_what_the_text_layer_lacks_is_read_by_ocr(kind, contract, labeled):
    data = NEEDS_OCR[kind](contract.pdf)
    pages = read_pdf(data)
    assert pages[0].is_ocr
    assert fields_of(data, pages) == labeled
    if kind not in LIGHT_ON_DARK:
        assert_boxes_lie_on_ink(data, pages[0])


@pytest.mark.parametrize("degrees", [4, 90])
def test_a_scan_under_a_note_turns_the_page_and_the_note_is_kept(degrees, contract, labeled):
    data = awkward.under_a_note(contract.pdf, degrees)
    page = read_pdf(data)[0]
    assert page.angle == pytest.approx(degrees, abs=0.3)
    assert labeled["contract_num"] in page.words
    assert np.array(page.words)[page.confidences == 1].tolist() == 6 * awkward.NOTE.split()
    assert_boxes_lie_on_ink(data, page)


def test_the_body_under_a_picture_header_keeps_its_exact_words(contract):
    page = read_pdf(awkward.with_picture_header(contract.pdf))[0]
    assert (page.confidences[page.boxes[:, 1] > 300] == 1).all()
    assert (page.confidences[page.boxes[:, 3] < 200] < 1).all()


def test_each_page_is_judged_alone(contract, labeled):
    count = len(read_pdf(contract.pdf))
    data = awkward.joined(scan(contract.pdf, rotation=90), awkward.drawn(id), contract.pdf)
    pages = read_pdf(data)
    assert [page.is_ocr for page in pages] == [True] * count + [False] * (1 + count)
    assert [round(page.angle) for page in pages] == [90] * count + [0] * (1 + count)
    assert pages[count].words == []
    assert fields_of(data, pages) == labeled


def test_attached_pdfs_follow_the_cover(contract, labeled):
    inner = awkward.portfolio(scan_PDF=scan(contract.pdf))
    data = awkward.portfolio(a_pdf=contract.pdf, b_txt=b"a note", c_pdf=inner)
    pages, clean = read_pdf(data), read_pdf(contract.pdf)
    assert [page.number for page in pages] == list(range(1, 2 * len(clean) + 3))
    assert pages[1].words == clean[0].words
    assert fields_of(data, pages) == labeled
    assert_boxes_lie_on_ink(data, pages[-1])


@pytest.mark.parametrize("field", ["advertiser", "contract_num"])
def test_values_in_form_fields_are_read(field, contract, labeled):
    data = awkward.with_form_fields(contract.pdf, labeled[field])
    assert fields_of(data, read_pdf(data)) == labeled


@pytest.mark.filterwarnings("ignore:This document has")
def test_fields_that_lost_their_form_are_read(contract, labeled):
    pdf = awkward.opened(awkward.with_form_fields(contract.pdf, labeled["advertiser"]))
    del pdf.Root.AcroForm
    assert labeled["advertiser"] in " ".join(read_pdf(awkward.saved(pdf))[0].words)


@pytest.mark.parametrize(
    ("prefix", "number", "is_ocr", "text"),
    [
        ("2ad580be", 1, True, "WRSP+WCCU Combo"),  # outlines among text
        ("416682", 1, True, "AMERICAN"),  # only outlines, sideways
        ("aibnb", 1, True, "Advertiser:"),  # fonts without letters
        ("d2a83200", 4, True, "AGREEMENT FORM"),
        ("161648f7", 1, True, "Advertiser"),  # old OCR of an upside-down scan
        ("6ed8bb62", 1, True, "Contract Agreement Between"),  # a scan in layers
        ("51bda07c", 1, False, "Contract # 26791917"),  # a large logo
        ("b0501dd9", 6, False, "2492100"),  # form fields
    ],
)
def test_real_pages(prefix, number, is_ocr, text, corpus_pdf):
    page = read_pdf(corpus_pdf(prefix).read_bytes())[number - 1]
    assert page.is_ocr == is_ocr
    assert text in " ".join(page.words)
