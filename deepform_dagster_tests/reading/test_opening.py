import zlib

import pikepdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.reading import opening
from deepform_dagster.reading.pdf import read_file, read_pdf
from deepform_dagster_tests.reading import awkward


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\r\n", "empty"),
        (b"\xef\xbb\xbf\n<!DOCTYPE html><title>403</title>", "HTML"),
        (b"PK\x03\x04 word/document.xml", "Word"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Word"),
        (b"\x89PNG\r\n", "PNG"),
        (b"station,amount\n", "not a PDF"),
        (b"%PDF-1.7\n", "cut off"),
        (b"%PDF-1.7\nnothing\n%%EOF", "damaged"),
    ],
)
def test_other_files_are_refused_by_name(data, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        read_pdf(data)


def test_a_password_is_asked_for(contract):
    locked = awkward.encrypted(contract.pdf, password="secret")
    with pytest.raises(UnreadableFileError, match="password is needed"):
        read_pdf(locked)
    with pytest.raises(UnreadableFileError, match=r"attachment 'order\.pdf': a password"):
        read_pdf(awkward.portfolio(order_pdf=locked))


@given(share=st.floats(0.01, 1), is_linearized=st.booleans())
def test_a_cut_file_is_refused_or_read_whole(contract, share, is_linearized):
    two = awkward.opened(awkward.joined(contract.pdf, contract.pdf))
    whole = awkward.saved(two, linearize=is_linearized, deterministic_id=True)
    try:
        pages = read_pdf(whole[: round(len(whole) * share)])
    except UnreadableFileError as error:
        assert "cut off" in str(error)
    else:
        assert [page.words for page in pages] == [page.words for page in read_pdf(whole)]


def test_a_file_cut_after_the_table_for_its_first_page_is_said_to_be_cut(contract):
    whole = awkward.saved(awkward.opened(contract.pdf), linearize=True)
    with pytest.raises(UnreadableFileError, match="cut off"):
        read_pdf(whole[: whole.index(b"%%EOF") + 6])


def test_a_file_cut_inside_an_uncompressed_attachment_is_refused(contract):
    pdf = awkward.opened(awkward.portfolio(a_pdf=contract.pdf, b_txt=b"note " * 2000))
    whole = awkward.saved(
        pdf, compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.all
    )
    with pytest.raises(UnreadableFileError, match="cut off"):
        read_pdf(whole[: whole.index(contract.pdf) + len(contract.pdf) + 40])


def test_a_missing_page_refuses_the_file(contract):
    data = awkward.joined(contract.pdf, contract.pdf)
    pdf = awkward.opened(data)
    last = pdf.pages[-1].objgen[0]
    start = data.index(b"\n%d 0 obj" % last) + 1
    end = data.index(b"endobj", start)
    with pytest.raises(UnreadableFileError, match=r"page \d+ of the PDF is damaged"):
        read_pdf(data[:start] + b" " * (end - start) + data[end:])


def test_too_many_bytes_are_refused_unread(tmp_path):
    path = tmp_path / "huge.pdf"
    with path.open("wb") as file:
        file.truncate(50 * opening.MAX_BYTES)
    with pytest.raises(UnreadableFileError, match="limit of 200 MB"):
        read_file(path)


def test_pages_are_counted_across_attachments():
    pdf = pikepdf.new()
    for _ in range(opening.MAX_PAGES):
        pdf.add_blank_page()
    data = awkward.saved(pdf)
    assert len(read_pdf(data)) == opening.MAX_PAGES
    with pytest.raises(UnreadableFileError, match="more pages than the limit"):
        read_pdf(awkward.portfolio(a_pdf=data))


def test_attachments_nest_only_so_deep(contract):
    data = contract.pdf
    for _ in range(opening.MAX_ATTACHMENT_DEPTH):
        data = awkward.portfolio(a_pdf=data)
    assert read_pdf(data)[-1].words == read_pdf(contract.pdf)[-1].words
    with pytest.raises(UnreadableFileError, match="nested deeper"):
        read_pdf(awkward.portfolio(a_pdf=data))


def test_a_huge_picture_is_refused_undecoded():
    data = awkward.scan_of(zlib.compress(bytes(1000)), (60_000, 60_000), "/FlateDecode")
    with pytest.raises(UnreadableFileError, match="60,000 by 60,000 pixels"):
        read_pdf(data)


def test_an_attachment_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(opening, "MAX_BYTES", 2_000_000)
    with pytest.raises(UnreadableFileError, match="unpacks to more than the limit of 2 MB"):
        read_pdf(awkward.portfolio(a_pdf=bytes(3_000_000)))
