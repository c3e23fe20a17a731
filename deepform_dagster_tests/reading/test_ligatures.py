"""A ligature that the file gives no letters for is spelled as it looks."""

import re
from pathlib import Path

import matplotlib
import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster_tests.reading import awkward

LIGATURES = {"ffi": "\ufb03", "ffl": "\ufb04", "ff": "\ufb00", "fi": "\ufb01", "fl": "\ufb02"}
NAMES = "Whitfield Griffin Stauffer Shiffley Mayflower Duff Garfinkle's flight Zelfick"
FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")


def printed(font, mapped_to):
    """`mapped_to` is the code that the font gives for each ligature, if any."""
    pdfmetrics.registerFont(TTFont(font, FONTS / f"{font}.ttf"))

    def draw(canvas):
        canvas.setFont(font, 8)
        canvas.drawString(40, 700, re.sub("|".join(LIGATURES), lambda m: LIGATURES[m[0]], NAMES))
        for row in range(30):
            canvas.drawString(40, 600 - 12 * row, awkward.NOTE)

    def unmap(pdf, page):
        for each in page.Resources.Font.values():
            if "/ToUnicode" in each:
                entry = rb"\1 <%b>" % mapped_to if mapped_to else b"<00> <0000>"
                cmap = re.sub(rb"(<\w\w>) <FB0\w>", entry, each.ToUnicode.read_bytes())
                each.ToUnicode = pdf.make_stream(cmap)

    return awkward.edited(awkward.drawn(draw), unmap)


@pytest.mark.parametrize("font", ["DejaVuSans", "DejaVuSerif-Bold", "STIXGeneral"])
@pytest.mark.parametrize("mapped_to", [b"FFFD", b"0000", b"F001", b"019F", b"001F", None])
def test_ligatures_without_letters_are_spelled_out(font, mapped_to):
    [page] = read_pdf(printed(font, mapped_to))
    assert page.words[:9] == NAMES.split()
    assert not page.is_ocr
