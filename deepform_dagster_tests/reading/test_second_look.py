import shutil

import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.reading import second_look
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples.scan import scan
from deepform_dagster_tests.reading import awkward

KINDS = {
    "text": lambda pdf: pdf,
    "cropped and turned": lambda pdf: awkward.with_rotate(awkward.cropped(pdf), 90),
    "skewed scan": lambda pdf: awkward.shifted(scan(pdf, rotation=270, skew=6)),
    "attached": lambda pdf: awkward.portfolio(a_pdf=awkward.encrypted(scan(pdf))),
}


def look_at(data, word):
    page = next(page for page in read_pdf(data) if word in page.words)
    return second_look.read_region(data, page, page.box_around([page.words.index(word)]))


@pytest.fixture
def gross(contract):
    return f"${contract.label.values['gross_amount']:,.2f}"


@pytest.mark.parametrize("kind", KINDS)
def test_a_box_is_read_again_from_the_picture(kind, contract, gross):
    assert look_at(KINDS[kind](contract.pdf), gross) == gross


@pytest.mark.parametrize(
    ("present", "missing"), [([], "Poppler"), (["pdfinfo", "pdftoppm"], "Tesseract")]
)
def test_a_missing_program_is_named(present, missing, contract, gross, tmp_path, monkeypatch):
    for name in present:
        (tmp_path / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(DeepformError, match=f"{missing} is missing; install"):
        look_at(contract.pdf, gross)


def test_a_slow_look_is_an_error_and_not_an_empty_text(contract, gross, monkeypatch):
    monkeypatch.setattr(second_look, "TIMEOUT_SECONDS", 1e-4)
    with pytest.raises(TimeoutError, match="timed out"):
        look_at(contract.pdf, gross)
