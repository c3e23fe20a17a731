"""Damage that PDFium passes over is recorded on the page, and sound data never is."""

import io
import struct
import zlib
from functools import partial
from random import Random

import pikepdf
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageOps
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics, ttfonts

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.extraction.filing import extract_filing
from deepform_dagster.models.model import shipped_model
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster_tests.reading import awkward

SIZE = (1275, 1650)


def cut(data):
    return data[: len(data) // 2]


def garbled(data, seed=0):
    middle = len(data) // 2
    return data[:middle] + Random(seed).randbytes(200) + data[middle + 200 :]


def zeroed(data):
    middle = len(data) // 2
    return data[:middle] + bytes(len(data) // 4) + data[middle + len(data) // 4 :]


def as_file(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def as_fax(picture, coding="group4"):
    ink = ImageOps.invert(picture).convert("1", dither=Image.Dither.NONE)
    tiff = as_file(ink, "TIFF", compression=coding, strip_size=2**30)
    tags = Image.open(io.BytesIO(tiff)).tag_v2
    return tiff[tags[273][0] :][: tags[279][0]]


def as_jbig2(region, is_fax_coded=True):
    def segment(number, kind, data):
        return struct.pack(">IBBBI", number, kind, 0, 1, len(data)) + data

    place = struct.pack(">4IB", *SIZE, 0, 0, 0)
    coding = b"\1" if is_fax_coded else bytes.fromhex("0003fffdff02fefefe")
    return segment(0, 48, place + bytes(2)) + segment(1, 38, place + coding + region)


def fax(k, **more):
    return {"BitsPerComponent": 1, "DecodeParms": {"/K": k, "/Columns": SIZE[0]}, **more}


CODINGS = {
    "JPEG": (lambda p: as_file(p, "JPEG"), "/DCTDecode", {}, "a JPEG picture"),
    "Flate": (lambda p: zlib.compress(p.tobytes()), "/FlateDecode", {}, "a picture"),
    "Group 4": (as_fax, "/CCITTFaxDecode", fax(-1), "a fax picture"),
    "Group 4 mask": (as_fax, "/CCITTFaxDecode", fax(-1, ImageMask=True), "a fax picture"),
    "Group 3": (lambda p: as_fax(p, "group3"), "/CCITTFaxDecode", fax(0), "a fax picture"),
    "JBIG2": (
        lambda p: as_jbig2(as_fax(p)),
        "/JBIG2Decode",
        {"BitsPerComponent": 1},
        "a JBIG2 picture",
    ),
}
STAMP = awkward.drawn(lambda canvas: canvas.drawString(9, 5, "Received by fax"))


@pytest.fixture(scope="module")
def picture(contract):
    return pdfium.PdfDocument(contract.pdf)[0].render(2, grayscale=True).to_pil().resize(SIZE)


def scan_in(coding, picture, harm=bytes):
    encode, compression, entries, _ = CODINGS[coding]
    return awkward.scan_of(harm(encode(picture)), SIZE, compression, **entries)


def error_of(data):
    return read_pdf(data)[0].error


@pytest.mark.parametrize("coding", CODINGS)
def test_a_sound_scan_has_no_error(coding, picture, contract):
    [page] = read_pdf(scan_in(coding, picture))
    assert page.error is None
    assert contract.label.values["contract_num"] in page.words


@pytest.mark.parametrize(
    ("coding", "harm"),
    [(coding, cut) for coding in CODINGS]
    + [(coding, zeroed) for coding in CODINGS if coding != "JBIG2"]
    + [(coding, garbled) for coding in ("Flate", "Group 4")],
)
def test_a_damaged_scan_is_named(coding, harm, picture):
    cause = CODINGS[coding][3]
    assert error_of(scan_in(coding, picture, harm)).startswith(f"{cause} in the file is corrupt")


def test_garbled_jpegs_are_mostly_found(picture):
    """With no checksum, a decoder that happens to end on the last byte cannot tell."""
    scans = [scan_in("JPEG", picture, partial(garbled, seed=seed)) for seed in range(8)]
    assert sum("a JPEG picture" in (error_of(scan) or "") for scan in scans) >= 4


def test_jbig2_that_decodes_to_noise():
    region = as_jbig2(Random(0).randbytes(400_000).replace(b"\xff", b"\0"), is_fax_coded=False)
    data = awkward.scan_of(region, SIZE, "/JBIG2Decode", BitsPerComponent=1)
    assert "a JBIG2 picture" in error_of(data)


@pytest.mark.parametrize("harm", [cut, garbled])
def test_a_real_jbig2_scan_is_damaged_on_its_page_alone(harm, corpus_pdf):
    pdf = pikepdf.open(corpus_pdf("d2a83200"))
    del pdf.pages[5:], pdf.pages[:4]
    pdf.add_blank_page()
    [scan] = pdf.pages[0].Resources.XObject.values()
    scan.write(harm(scan.read_raw_bytes()), filter=scan.Filter)
    damaged, sound = read_pdf(awkward.saved(pdf))
    assert "a JBIG2 picture" in damaged.error and not sound.error


def test_cut_jpeg_2000(picture):
    coded = as_file(picture, "JPEG2000", quality_layers=[40])
    sound, short = (awkward.scan_of(data, SIZE, "/JPXDecode") for data in (coded, cut(coded)))
    assert error_of(sound) is None
    assert "a JPEG 2000 picture" in error_of(awkward.overlaid(short, STAMP))


def test_padding_in_a_jpeg_is_no_damage(picture):
    assert error_of(scan_in("JPEG", picture, lambda d: d[:-2] + bytes(24) + d[-2:] + b"\n")) is None


def test_a_scan_that_cannot_be_decoded_is_not_a_blank_page(picture):
    data = scan_in("JPEG", picture, lambda _: b"not a JPEG")
    with pytest.raises(UnreadableFileError, match="page 1 of the PDF is damaged"):
        read_pdf(data)
    assert "a JPEG picture" in error_of(awkward.overlaid(data, STAMP))


def test_the_document_of_a_damaged_scan_goes_to_review(picture):
    pages = read_pdf(scan_in("JPEG", picture, cut))
    [row] = extract_filing(pages, shipped_model()).documents
    assert row["needs_review"] and "page 1: a JPEG picture" in row["review_reason"]


def with_stream(data, is_chosen, harm):
    pdf = awkward.opened(data)
    stream = next(o for o in pdf.objects if isinstance(o, pikepdf.Stream) and is_chosen(o))
    stream.write(harm(zlib.compress(stream.read_bytes())), filter=pikepdf.Name.FlateDecode)
    return awkward.saved(pdf)


def is_text(stream):
    return b" Tj" in stream.read_bytes()


@pytest.mark.parametrize("harm", [cut, garbled, lambda data: b"??" + data[2:]])
@pytest.mark.parametrize("save", [bytes, awkward.encrypted, lambda d: awkward.encrypted(d, R=4)])
def test_damaged_text_is_recorded_even_if_encrypted(harm, save, contract):
    assert "compressed data" in error_of(save(with_stream(contract.pdf, is_text, harm)))


def test_a_stream_without_its_checksum_is_no_damage(contract):
    assert error_of(with_stream(contract.pdf, is_text, lambda data: data[:-4])) is None


def test_a_damaged_font():
    def draw(canvas):
        pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
        canvas.setFont("Vera", 12)
        canvas.drawString(72, 700, "Contract 4417")

    data = awkward.drawn(draw)
    assert error_of(data) is None
    assert "a font" in error_of(with_stream(data, lambda font: "/Length1" in font, garbled))


def test_a_damaged_picture_that_is_stored_as_text(picture):
    data = awkward.drawn(lambda canvas: canvas.drawImage(ImageReader(picture), 0, 0, 612, 792))
    middle = len(data) // 2
    assert b"/ASCII85Decode" in data[:middle]
    assert "a picture" in error_of(data[:middle] + b"A" * 50 + data[middle + 50 :])


@pytest.mark.parametrize("level", [None, 0])
def test_the_streams_inside_an_attachment_are_not_taken_for_the_files_own(level, contract):
    inner = awkward.encrypted(contract.pdf)
    pdf = awkward.opened(awkward.portfolio(a_pdf=inner))
    if level is not None:
        stream = pdf.attachments["a.pdf"].get_file().obj
        stream.write(zlib.compress(inner, level), filter=pikepdf.Name.FlateDecode)
    assert not any(page.error for page in read_pdf(awkward.saved(pdf, compress_streams=False)))
