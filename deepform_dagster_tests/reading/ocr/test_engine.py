"""Generated forms, in a typeface (Pillow's own) that the recognizer was not trained on."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from deepform_dagster.reading.ocr.deskew import turn
from deepform_dagster.reading.ocr.engine import read_image

HEADER = [
    ("Contract", "4718305"),
    ("Advertiser", "Neighbors for Better Roads"),
    ("Flight Dates", "09/14/26 - 10/04/26"),
    ("Gross Total", "$18,725.50"),
]
ROWS = [(f"09/{14 + n}/26", "Evening News", str(n + 2), f"${375 + 85 * n}.00") for n in range(9)]
VALUES = {word for row in HEADER + ROWS for cell in row for word in cell.split()} - {"-"}
PROSE = "the station shall not be liable for any failure to broadcast and the agency agrees to pay "


def write(image, x, y, text, size=25, shade=0):
    canvas = Image.fromarray(image)
    ImageDraw.Draw(canvas).text((x, y), text, shade, ImageFont.load_default(size), anchor="lm")
    image[:] = canvas


def blank():
    return np.full((2200, 1700), 255, np.uint8)


def form(paper=255, ink=0):
    """A letter page at 200 dpi. `paper` and `ink` are the header's."""
    image = blank()
    image[300:480, 300:1100] = paper
    for top, width, rows in ((300, 400, HEADER), (700, 270, ROWS)):
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                x, y = 300 + width * column, top + 45 * row
                write(image, x + 8, y + 23, text, shade=ink if rows is HEADER else 0)
                cv2.rectangle(image, (x, y), (x + width, y + 45), 0, 2)
    return image


@pytest.fixture(scope="module")
def page():
    return form()


def missed(text):
    return VALUES - set(text.words)


def box_of(text, word):
    return text.boxes[text.words.index(word)]


def test_reads_every_word_and_no_rule(page):
    text = read_image(page)
    assert text.words == [word for row in HEADER + ROWS for cell in row for word in cell.split()]
    assert (text.angle, text.width, text.height) == (0, 1700, 2200)
    assert np.median(text.confidences) > 0.9


def test_boxes_span_the_line_whatever_the_letters(page):
    text = read_image(page)
    x0, y0, x1, y1 = box_of(text, "4718305")
    assert (x0, x1, (y0 + y1) / 2) == pytest.approx((708, 810, 323), abs=6)
    assert box_of(text, "Neighbors")[1::2] == pytest.approx(box_of(text, "for")[1::2])
    assert box_of(text, "Neighbors")[2] < box_of(text, "for")[0]


@pytest.mark.parametrize("angle", [90, 180, 270, 0.7, -3, 10, -10, 97, 174, 262])
def test_turned_pages_come_upright(page, angle):
    scan = turn(page, angle)
    text = read_image(scan)
    assert not missed(text)
    assert (text.angle + angle + 180) % 360 - 180 == pytest.approx(0, abs=0.2)
    assert turn(scan, text.angle).shape == (text.height, text.width) == page.shape
    assert box_of(text, "4718305")[[0, 2]] == pytest.approx((708, 810), abs=8)


@pytest.mark.parametrize("dpi", [100, 300, 600])
def test_any_resolution_gives_boxes_in_its_own_pixels(page, dpi):
    scale = dpi / 200
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    text = read_image(cv2.resize(page, None, fx=scale, fy=scale, interpolation=method))
    assert not missed(text)
    assert box_of(text, "4718305")[[0, 2]] / scale == pytest.approx((708, 810), abs=8)


def test_fax_at_150_dpi(page):
    rng = np.random.default_rng(0)
    small = cv2.resize(turn(page, 1.5), None, fx=0.75, fy=0.75, interpolation=cv2.INTER_AREA)
    is_paper = (small + rng.normal(0, 12, small.shape) > 160) & (rng.random(small.shape) > 0.001)
    assert not missed(read_image(is_paper.astype(np.uint8) * 255))


@pytest.mark.parametrize(("paper", "ink"), [(200, 0), (120, 0), (0, 255), (80, 255), (255, 160)])
def test_shaded_reversed_and_faint_headers(paper, ink):
    assert not missed(read_image(form(paper, ink)))


@pytest.mark.parametrize("pitch", [3, 4])
def test_dithered_header(page, pitch):
    image = page.copy()
    image[300:480:pitch, 300:1100:pitch] = 0
    assert not missed(read_image(image))


def test_a_page_faxed_as_a_photograph(page):
    off_white = Image.fromarray((page * 0.88).astype(np.uint8))
    assert not missed(read_image(np.array(off_white.convert("1").convert("L"))))


def test_handwriting_in_the_margins(page):
    image, turns = page.copy(), np.linspace(0, 60, 900)
    loops = np.column_stack([14 * turns + 30 * np.cos(turns), 45 * np.sin(1.3 * turns)])
    strokes = [loops + np.array([350, 200]), loops[:, ::-1] + np.array([235, 300])]
    cv2.polylines(image, [stroke.astype(np.int32) for stroke in strokes], False, 0, 4)
    assert not missed(read_image(image))


def test_characters_that_touch_rules():
    image = blank()
    for row, (_, value) in enumerate(HEADER):
        y = 300 + 40 * row
        write(image, 300, y, value)
        cv2.line(image, (100, y + 11), (900, y + 11), 0, 1)
    cv2.line(image, (299, 200), (299, 600), 0, 2)
    assert {"4718305", "Neighbors", "09/14/26", "$18,725.50"} <= set(read_image(image).words)


def test_black_scanner_border(page):
    image = turn(page, 2)
    image[:60] = image[:, -90:] = 0
    assert not missed(read_image(image))


def test_a_strip_known_to_be_upright(page):
    text = read_image(page[290:350], is_upright=True)
    assert (text.words, text.angle) == (["Contract", "4718305"], 0)


def test_a_very_long_page(page):
    text = read_image(np.vstack([page] * 5))
    assert text.words.count("$18,725.50") == 5


def test_prose_is_cut_short_but_schedule_lines_among_it_are_not():
    image = blank()
    for row in range(40):
        write(image, 100, 100 + 30 * row, PROSE + "promptly", size=22)
    line = "Line 4 09/14/26 to 09/20/26 Evening News at Six with weather and sports, 5 at $640.00"
    write(image, 100, 1400, line, size=22)
    words = read_image(image).words
    assert words.count("station") == 40
    assert "promptly" not in words
    assert "$640.00" in words


def test_fine_print_is_cut_short_on_any_page(page):
    image = page.copy()
    write(image, 50, 1400, 2 * PROSE + "promptly", size=18)
    words = read_image(image).words
    assert "station" in words
    assert "promptly" not in words


def test_a_faint_lone_figure_is_not_taken_for_specks(page):
    image = page.copy()
    for row, figure in enumerate("2774"):
        write(image, 1500, 1300 + 60 * row, figure, size=19, shade=130)
    assert read_image(image).words[-4:] == list("2774")


def test_a_short_letter_is_read_in_full():
    image = blank()
    for row in range(8):
        write(image, 100, 100 + 30 * row, PROSE + "$640.00", size=22)
    assert read_image(image).words.count("$640.00") == 8


def test_damaged_words_are_less_sure(page):
    image = page.copy()
    image[312:334, 735:765] = cv2.blur(image[312:334, 735:765], (11, 11))
    text = read_image(image)
    is_damaged = (text.boxes[:, 0] > 700) & (text.boxes[:, 3] < 350)
    assert text.confidences[is_damaged].min() < 0.8


@pytest.mark.parametrize("shade", [0, 128, 255])
@pytest.mark.parametrize("shape", [(1, 1), (3, 5000), (9, 9), (4000, 12), (1100, 850)])
def test_blank_images_of_any_size(shape, shade):
    text = read_image(np.full(shape, shade, np.uint8))
    assert (text.words, text.boxes.shape, text.angle) == ([], (0, 4), 0)
    assert (text.height, text.width) == shape


@pytest.mark.parametrize("density", [0.002, 0.1, 0.5])
@pytest.mark.parametrize("shape", [(9, 700), (40, 40), (1100, 850)])
def test_noise_is_not_text(shape, density):
    is_paper = np.random.default_rng(0).random(shape) > density
    text = read_image(is_paper.astype(np.uint8) * 255)
    assert (text.words, text.angle) == ([], 0)


def test_marker_showing_through_the_back_of_a_sheet_is_blank():
    front = blank()
    cv2.putText(front, "Smith 4/22", (200, 300), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 5, 150, 9)
    grain = np.random.default_rng(0).normal(0, 60, front.shape) * (front < 255)
    back = cv2.GaussianBlur(front[:, ::-1] + grain[:, ::-1], (0, 0), 2)
    assert read_image(back.clip(0, 255).astype(np.uint8)).words == []


def test_a_page_with_one_word_is_not_blank():
    image = blank()
    write(image, 300, 300, "$18,725.50")
    assert read_image(image).words == ["$18,725.50"]


def test_a_bold_white_caption_on_a_thin_band_is_read_at_150_dpi():
    image = form()
    for column, caption in enumerate(["ADVERTISER", "AGENCY", "CAMPAIGN"]):
        x = 100 + 500 * column
        image[150:186, x : x + 450] = 76
        for shift in range(2):
            write(image, x + 10 + shift, 168, caption, size=21, shade=255)
    small = cv2.resize(image, None, fx=0.75, fy=0.75, interpolation=cv2.INTER_AREA)
    assert read_image(small).words[:3] == ["ADVERTISER", "AGENCY", "CAMPAIGN"]
