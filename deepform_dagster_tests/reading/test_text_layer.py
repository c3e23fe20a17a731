import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster_tests.reading import awkward


def words_of(draw):
    [page] = read_pdf(awkward.drawn(draw))
    assert not page.is_ocr
    return page.words


def side_by_side(left, right, gap):
    def draw(canvas):
        canvas.drawString(72, 700, left)
        canvas.drawString(72 + canvas.stringWidth(left) + gap, 700, right)

    return words_of(draw)


@pytest.mark.parametrize(
    ("left", "right", "gap"),
    [
        ("Totals 168", "$184,300.00", -2),
        ("Morning", "7-9am", -2),
        ("12 WMOR", "10/27/20", 0),
        ("11:00 PM", "---TF--", 0),
        ("Evening News", "Day,Th", 0),
        ("N", "18", 1.5),
        ("Committee to Elect Jo Vance for County Auditor", "Estimate 4417", -90),
    ],
)
def test_columns_that_touch_or_overlap_are_parted(left, right, gap):
    assert side_by_side(left, right, gap) == f"{left} {right}".split()


@pytest.mark.parametrize(
    ("left", "right", "gap"),
    [("broa", "dcast", 0), ("ECR", "26836817", 0), ("04/18/", "20", 0), ("($84.00", ")", -2)],
)
def test_a_word_printed_in_pieces_stays_whole(left, right, gap):
    assert side_by_side(left, right, gap) == [left + right]


@given(st.lists(st.text("AVWfij/$1,.-", min_size=1, max_size=9), min_size=1, max_size=6))
def test_words_printed_letter_by_letter_stay_whole(words):
    def draw(canvas):
        canvas.drawString(20, 720, "Terms and conditions of this contract")
        x = 20
        for letter in " ".join(words):
            canvas.drawString(x, 700, letter)
            x += canvas.stringWidth(letter)

    assert words_of(draw)[6:] == words


@pytest.mark.parametrize("spacing", [2, 4, 7])
@pytest.mark.parametrize("is_by_letter", [False, True])
def test_a_letter_spaced_page(spacing, is_by_letter):
    line = "Gross total for the order $4,417.00"

    def draw(canvas):
        for y in range(600, 700, 20):
            x = 20
            for piece in line if is_by_letter else [line]:
                canvas.drawString(x, y, piece, charSpace=spacing)
                x += canvas.stringWidth(piece) + spacing

    assert words_of(draw) == 5 * line.split()


def test_columns_printed_right_to_left_are_parted():
    def draw(canvas):
        canvas.drawString(72, 720, "Days")
        canvas.addLiteral("BT /F1 9 Tf 440 700 Td [(Su) 2700 (Sa) 2700 (Fr)] TJ ET")

    assert words_of(draw) == ["Days", "Su", "Sa", "Fr"]


def test_a_name_that_runs_off_the_page_is_kept():
    name = "Committee to Elect Jo Vance for County Auditor"
    assert words_of(lambda canvas: canvas.drawString(500, 700, name)) == name.split()


def test_a_watermark_and_slanted_type_do_not_turn_the_page():
    def draw(canvas):
        text = canvas.beginText()
        text.setTextTransform(1, 0, 0.2, 1, 72, 700)
        text.textOut("Invoice 4417")
        canvas.drawText(text)
        canvas.rotate(45)
        canvas.drawString(300, 0, "DUPLICATE DUPLICATE DUPLICATE")

    [page] = read_pdf(awkward.drawn(draw))
    assert page.angle == 0
    assert sorted(page.words) == ["4417", *["DUPLICATE"] * 3, "Invoice"]


def test_real_amounts_that_touch_their_neighbours(corpus_pdf):
    words = [word for page in read_pdf(corpus_pdf("414560").read_bytes()) for word in page.words]
    assert "168 $184,300.00" in " ".join(words)
