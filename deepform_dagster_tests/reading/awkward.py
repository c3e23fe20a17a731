"""Rewrites a clean PDF in each of the awkward ways that filings arrive in."""

import io
import math
import re
from itertools import pairwise
from random import Random

import pikepdf
import pypdfium2 as pdfium
from pikepdf import Array, Dictionary, Name
from PIL import Image, ImageOps
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples.scan import scan

NOTE = "Please find below what the agency sent to us this morning"


def saved(pdf, **options):
    file = io.BytesIO()
    pdf.save(file, **options)
    return file.getvalue()


def opened(data):
    return pikepdf.open(io.BytesIO(data))


def edited(data, edit_page):
    pdf = opened(data)
    for page in pdf.pages:
        edit_page(pdf, page)
    return saved(pdf)


def drawn(draw, size=(612, 792)):
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=size, invariant=True)
    draw(canvas)
    canvas.showPage()
    canvas.save()
    return file.getvalue()


def redrawn(data, draw_page):
    """New pages of the same sizes, drawn from the words and a picture of each old one."""
    pages = []
    for page, pdf_page in zip(read_pdf(data), pdfium.PdfDocument(data), strict=True):
        picture = pdf_page.render(200 / 72, grayscale=True).to_pil()
        pages.append(drawn(lambda c, p=page, i=picture: draw_page(c, p, i), pdf_page.get_size()))
    return joined(*pages)


def joined(*files):
    whole, parts = pikepdf.new(), [opened(data) for data in files]
    for part in parts:
        whole.pages.extend(part.pages)
    return saved(whole)


def overlaid(data, top):
    pdf, layer = opened(data), opened(top)
    for page, cover in zip(pdf.pages, layer.pages, strict=False):
        page.add_overlay(cover)
    return saved(pdf)


def size_of(page):
    return float(page.mediabox[2]), float(page.mediabox[3])


def transform(page, *matrix):
    page.contents_add(f"q {' '.join(f'{n:.6f}' for n in matrix)} cm\n".encode(), prepend=True)
    page.contents_add(b"\nQ")


def write_words(canvas, page, is_wanted=lambda word, box: True, mode=0, spell=str):
    for word, box in zip(page.words, page.boxes.tolist(), strict=True):
        if is_wanted(word, box):
            size = (box[3] - box[1]) / 1.17
            text = canvas.beginText(box[0], page.height - box[3] + 0.22 * size)
            text.setFont("Helvetica", size)
            text.setHorizScale(
                100 * (box[2] - box[0]) / canvas.stringWidth(word, "Helvetica", size)
            )
            text.setTextRenderMode(mode)
            text.textOut(spell(word) + " ")
            canvas.drawText(text)


def scan_of(coded, size, compression, **entries):
    """A letter page that is one picture, whose data is kept as given."""
    pdf = pikepdf.new()
    gray = {} if "ImageMask" in entries else {"ColorSpace": Name.DeviceGray}
    picture = pdf.make_stream(
        coded,
        Subtype=Name.Image,
        Filter=Name(compression),
        Width=size[0],
        Height=size[1],
        **{"BitsPerComponent": 8} | gray | entries,
    )
    page = pdf.add_blank_page()
    page.add_resource(picture, Name.XObject, Name.Scan)
    page.contents_add(b"q 612 0 0 792 0 0 cm /Scan Do Q")
    return saved(pdf)


def with_rotate(data, degrees):
    return edited(data, lambda _, page: page.rotate(degrees, relative=True))


def drawn_at_angle(data, degrees):
    """Drawn counterclockwise by a matrix."""

    def turn(_, page):
        width, height = size_of(page)
        new = (height, width) if round(degrees / 90) % 2 else (width, height)
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        x = (new[0] - cos * width + sin * height) / 2
        y = (new[1] - sin * width - cos * height) / 2
        transform(page, cos, sin, -sin, cos, x, y)
        page.mediabox = [0, 0, *new]

    return edited(data, turn)


def resized(data, factor):
    def resize(_, page):
        transform(page, factor, 0, 0, factor, 0, 0)
        page.mediabox = [0, 0, *(side * factor for side in size_of(page))]

    return edited(data, resize)


def shifted(data):
    def shift(_, page):
        width, height = size_of(page)
        transform(page, 1, 0, 0, 1, -300, 1000)
        page.mediabox = [-300, 1000, width - 300, height + 1000]

    return edited(data, shift)


def cropped(data):
    """On a larger sheet, with another total outside the crop box."""

    def crop(pdf, page):
        width, height = size_of(page)
        transform(page, 1, 0, 0, 1, 200, 100)
        font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
        page.add_resource(pdf.make_indirect(font), Name.Font, Name.Decoy)
        page.contents_add(b"BT /Decoy 9 Tf 10 40 Td (Gross Total $99,999.00) Tj ET")
        page.mediabox = [0, 0, width + 250, height + 150]
        page.cropbox = [200, 100, width + 200, height + 100]

    return edited(data, crop)


def lengthened(data, height):
    def lengthen(_, page):
        width, old_height = size_of(page)
        page.mediabox = [0, old_height - height, width, old_height]

    return edited(data, lengthen)


def overprinted(data):
    def print_again(_, page):
        page.contents_coalesce()
        content = page.Contents.read_bytes()
        page.Contents.write(b"q %b Q q 1 0 0 1 .3 .2 cm %b Q" % (content, content))

    return edited(data, print_again)


def with_wrong_letters(data, wrong):
    """It looks the same, but its fonts say that code n is the letter `wrong(n)`."""
    pairs = "".join(f"1 beginbfchar <{n:02x}> <{wrong(n):04x}> endbfchar\n" for n in range(33, 127))
    cmap = f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange\n{pairs}endcmap"

    def remap(pdf, page):
        for font in page.Resources.Font.values():
            font.ToUnicode = pdf.make_stream(cmap.encode())

    return edited(data, remap)


def with_old_ocr(data, *, is_under_picture=False):
    """A scan whose text layer reads well enough, but has the digits wrong."""

    def draw(canvas, page, picture):
        def misread(word):
            return word.translate(str.maketrans("0123456789", "8765432190"))

        if is_under_picture:
            write_words(canvas, page, spell=misread)
        canvas.drawImage(ImageReader(picture), 0, 0, page.width, page.height)
        if not is_under_picture:
            write_words(canvas, page, mode=3, spell=misread)

    return redrawn(data, draw)


def with_picture_header(data, slices=1, is_inverted=False):
    def draw(canvas, page, picture):
        picture = ImageOps.invert(picture) if is_inverted else picture
        tops, bottoms = page.boxes[:, 1], page.boxes[:, 3]
        cut = next(y for y in range(200, 500) if not ((tops < y) & (y < bottoms)).any())
        scale = picture.height / page.height
        edges = [round(cut * scale * index / slices) for index in range(slices + 1)]
        for top, bottom in pairwise(edges):
            strip = ImageReader(picture.crop((0, top, picture.width, bottom)))
            canvas.drawImage(
                strip, 0, page.height - bottom / scale, page.width, (bottom - top) / scale
            )
        write_words(canvas, page, lambda _, box: box[1] >= cut)

    return redrawn(data, draw)


def with_outlines(data, height, is_inverted=False):
    """Down to `height`, letters are filled shapes and not text."""
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Affine2D

    def draw(canvas, page, _):
        if is_inverted:
            canvas.rect(0, page.height - height, page.width, height, fill=1)
            canvas.setFillGray(1)
        for word, (x0, y0, x1, y1) in zip(page.words, page.boxes.tolist(), strict=True):
            if y0 < height:
                shape = TextPath((0, 0), word.replace("$", r"\$"), size=(y1 - y0) / 1.17)
                stretch = (x1 - x0) / shape.vertices[:, 0].max()
                path = canvas.beginPath()
                for polygon in shape.to_polygons(Affine2D().scale(20)):
                    points = polygon / 20 * (stretch, 1) + (x0, page.height - y1 + 0.2 * (y1 - y0))
                    path.moveTo(*points[0])
                    for point in points[1:]:
                        path.lineTo(*point)
                canvas.drawPath(path, stroke=0, fill=1)
        canvas.setFillGray(0)
        write_words(canvas, page, lambda _, box: box[1] >= height)

    return redrawn(data, draw)


def pictured(data, edit):
    """Each page is its picture, after `edit`."""
    return redrawn(
        data, lambda c, page, i: c.drawImage(ImageReader(edit(i)), 0, 0, page.width, page.height)
    )


def as_standard_fax(picture):
    """Half as many rows to the inch as columns."""
    flat = picture.resize((picture.width, picture.height // 2), Image.Resampling.BOX)
    return flat.point(lambda gray: 255 * (gray > 185))


def under_a_note(data, degrees):
    """A smaller picture of each page, turned, below a few lines of text."""

    def draw(canvas, page, picture):
        turned = picture.rotate(degrees, Image.Resampling.BILINEAR, True, fillcolor=255)
        size = page.width, page.height - 100
        canvas.drawImage(ImageReader(turned), 0, 0, *size, preserveAspectRatio=True)
        for line in range(6):
            canvas.drawString(40, page.height - 20 - 14 * line, NOTE)

    return redrawn(data, draw)


def pasted_as_stamp(data):
    def paste(pdf, page):
        form = page.as_form_xobject()
        look = pdf.make_stream(
            form.read_bytes(), Subtype=Name.Form, BBox=form.BBox, Resources=form.Resources
        )
        stamp = Dictionary(Subtype=Name.Stamp, Rect=page.mediabox, AP=Dictionary(N=look))
        page.Annots = Array([pdf.make_indirect(stamp)])
        page.Contents = pdf.make_stream(b"")

    return overlaid(edited(scan(data), paste), drawn(lambda c: c.drawString(9, 5, "Scanned")))


def with_form_fields(data, value):
    """The words of `value` are taken off the page and typed into fields with no appearance."""
    rects = []

    def draw(canvas, page, _):
        words = value.split()
        taken = []
        for start in range(len(page.words)):
            if page.words[start : start + len(words)] == words:
                x0, y0, x1, y1 = page.box_around(list(range(start, start + len(words))))
                rects.append((page.number, [x0, page.height - y1, x1, page.height - y0]))
                taken += page.boxes[start : start + len(words)].tolist()
        write_words(canvas, page, lambda _, box: box not in taken)

    pdf = opened(redrawn(data, draw))
    assert rects
    pdf.Root.AcroForm = Dictionary(Fields=Array())
    for index, (number, rect) in enumerate(rects):
        field = Dictionary(Subtype=Name.Widget, FT=Name.Tx, T=f"f{index}", V=value, Rect=rect)
        field = pdf.make_indirect(field)
        pdf.Root.AcroForm.Fields.append(field)
        page = pdf.pages[number - 1]
        page.Annots = Array([*page.get("/Annots", []), field])
    return saved(pdf)


def encrypted(data, password="", **options):
    return saved(opened(data), encryption=pikepdf.Encryption(owner="o", user=password, **options))


def portfolio(**attachments):
    cover = "For the best experience, open this PDF portfolio in Acrobat X or Adobe Reader X."
    pdf = opened(drawn(lambda canvas: canvas.drawString(72, 500, cover)))
    pdf.Root.Collection = Dictionary(View=Name.T)
    for name, data in attachments.items():
        pdf.attachments[name.replace("_", ".")] = data
    return saved(pdf)


def with_wrong_offsets(data):
    """All but the first few, which are the only ones that PDFium checks."""
    entries = iter(range(10**6))

    def move(match):
        return b"%010d 00000 n" % (int(match[1]) + 17 * (next(entries) > 5))

    return re.sub(rb"(\d{10}) 00000 n", move, data)


def shaded(data):
    def shade(_, page):
        width, height = size_of(page)
        band = f"q .72 g 0 {height - 200} {width} 200 re f Q\n"
        page.contents_add(band.encode(), prepend=True)

    return scan(edited(data, shade), noise=0.2)


def with_handwriting(data):
    def scribble(_, page):
        rng, (width, height) = Random(0), size_of(page)
        for x, y, dx, dy in (6, 200, 0, 2), (width / 2, height - 18, 2, 0), (100, 6, 2.3, 0):
            points = [
                f"{x + n * dx + rng.uniform(0, 14):.1f} {y + n * dy + rng.uniform(0, 14):.1f}"
                for n in range(61)
            ]
            curves = [" ".join(points[n : n + 3]) + " c" for n in range(1, 61, 3)]
            page.contents_add(f"\nq 1.1 w 0 G {points[0]} m {' '.join(curves)} S Q".encode())

    return scan(edited(data, scribble), skew=1.5)
