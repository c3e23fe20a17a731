"""What a reader of the page cannot see is not read."""

import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster_tests.reading import awkward

OLD, NEW = "Tobin Nesbery for Congress", "Marla Dunmston for Governor"
PLACE = (198, 696, 190, 15)  # left, bottom, width and height
RECT = [198, 696, 388, 711]


def invoice(cover, retyped=NEW):
    def draw(canvas):
        canvas.drawString(72, 700, "Advertiser")
        canvas.drawString(200, 700, OLD)
        canvas.saveState()
        canvas.setFillGray(1)
        canvas.setStrokeGray(1)
        cover(canvas)
        canvas.restoreState()
        canvas.drawString(200, 700, retyped)

    return awkward.drawn(draw)


def text_of(data):
    return " ".join(read_pdf(data)[0].words)


def box(canvas):
    canvas.rect(*PLACE, stroke=0, fill=1)


def box_after(operator):
    return lambda canvas: (operator(canvas), box(canvas))


def box_in_a_form(canvas):
    canvas.beginForm("patch")
    canvas.setFillGray(1)
    canvas.rect(0, 0, 95, 7.5, stroke=0, fill=1)
    canvas.endForm()
    canvas.transform(2, 0, 0, 2, *PLACE[:2])
    canvas.doForm("patch")


def clip_to_nothing(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 5, 5)
    canvas.clipPath(path, stroke=0)


def picture(image):
    return lambda canvas: canvas.drawImage(ImageReader(image), *PLACE, mask="auto")


OPAQUE = {
    "white box": box,
    "yellow box": box_after(lambda canvas: canvas.setFillColorRGB(1, 1, 0.6)),
    "rounded box": lambda canvas: canvas.roundRect(*PLACE, 4, stroke=0, fill=1),
    "thick line": lambda canvas: (canvas.setLineWidth(14), canvas.line(198, 704, 388, 704)),
    "white picture": picture(Image.new("L", (4, 4), 255)),
    "box in a form": box_in_a_form,
}
SEE_THROUGH = {
    "frame": lambda canvas: canvas.rect(*PLACE),
    "tint": box_after(lambda canvas: canvas.setFillAlpha(0.4)),
    "marker": box_after(lambda canvas: canvas.setBlendMode("Multiply")),
    "clipped box": box_after(clip_to_nothing),
    "clear picture": picture(Image.new("RGBA", (4, 4), (255, 255, 255, 0))),
    "struck through": lambda canvas: canvas.rect(198, 702, 190, 3, stroke=0, fill=1),
}


@pytest.mark.parametrize("degrees", [0, 90])
@pytest.mark.parametrize("kind", OPAQUE)
def test_covered_text_loses_to_what_is_typed_over_it(kind, degrees):
    assert text_of(awkward.with_rotate(invoice(OPAQUE[kind]), degrees)) == f"Advertiser {NEW}"


@pytest.mark.parametrize("kind", SEE_THROUGH)
def test_text_that_shows_through_is_kept(kind):
    assert text_of(invoice(SEE_THROUGH[kind], "")) == f"Advertiser {OLD}"


@pytest.mark.parametrize("retyped", [OLD, "Tobin Nesbery for Senate"])
def test_what_is_typed_again_unchanged_is_read_once(retyped):
    assert text_of(invoice(box, retyped)) == f"Advertiser {retyped}"


def test_only_the_covered_part_of_a_line_is_lost():
    def cover(canvas):
        left = 200 + canvas.stringWidth("Tobin Nesbery for ")
        canvas.rect(left, 696, 60, 15, stroke=0, fill=1)
        canvas.setFillGray(0)
        canvas.drawString(left, 700, "Senate")

    assert text_of(invoice(cover, "")) == "Advertiser Tobin Nesbery for Senate"


def test_a_pasted_picture_is_read_in_place_of_what_it_hides():
    image = Image.new("L", (760, 60), 255)
    ImageDraw.Draw(image).text((10, 5), NEW, 0, ImageFont.load_default(44))
    assert text_of(invoice(picture(image), "")) == f"Advertiser {NEW}"


def annotated(data, *annotations, look=None):
    def annotate(pdf, page):
        page.Annots = Array([pdf.make_indirect(Dictionary(Rect=RECT, **a)) for a in annotations])
        if look:
            font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
            fonts = Dictionary(Font=Dictionary(F=font))
            form = pdf.make_stream(look, Subtype=Name.Form, BBox=[0, 0, 190, 15], Resources=fonts)
            page.Annots[0].AP = Dictionary(N=form)

    return awkward.edited(data, annotate)


WHITE_SQUARE = {"Subtype": Name.Square, "IC": [1, 1, 1], "C": [1, 1, 1]}
TEXT_BOX = {"Subtype": Name.FreeText, "Contents": NEW, "DA": pikepdf.String("/Helv 12 Tf 0 g")}
LOOK = b"1 g 0 0 190 15 re f 0 g BT /F 12 Tf 2 4 Td (%b) Tj ET" % NEW.encode()


@pytest.mark.parametrize(
    ("annotations", "look"),
    [
        ([WHITE_SQUARE, TEXT_BOX], None),
        ([TEXT_BOX | {"C": [1, 1, 1]}], None),
        ([TEXT_BOX], LOOK),
        ([{"Subtype": Name.Stamp}], LOOK),
    ],
)
def test_annotations_cover_text_too(annotations, look):
    words = text_of(annotated(invoice(id, ""), *annotations, look=look)).split()
    assert sorted(words) == sorted(f"Advertiser {NEW}".split())


def test_a_scan_is_read_as_its_annotations_leave_it():
    def draw(canvas):
        for row in range(4):
            canvas.drawString(72, 600 - 20 * row, awkward.NOTE)

    scan = awkward.pictured(awkward.overlaid(invoice(id, ""), awkward.drawn(draw)), lambda i: i)
    assert OLD in text_of(scan)
    assert "Nesbery" not in text_of(annotated(scan, WHITE_SQUARE))
