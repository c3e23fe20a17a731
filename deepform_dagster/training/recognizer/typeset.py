"""Strips of clean phrases, among the rules and neighboring lines that a crop takes in."""

import random
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.strip import ALPHABET, GAP, HEIGHT
from deepform_dagster.training.recognizer.phrases import random_phrase

ZOOM = 2  # drawn this much larger than the recognizer sees it
ROWS = ZOOM * HEIGHT
# File name patterns under /usr/share, and each family's share of the text.
FONTS = {
    "LiberationSans-Regular.ttf": 16, "LiberationSans-Bold.ttf": 11, "NimbusSans-Regular.otf": 6,
    "NimbusSans-Bold.otf": 4, "LiberationSans-*Italic.ttf": 4,
    "LiberationSansNarrow-[RB]*[rd].ttf": 8,
    "tahoma.ttf": 14, "tahomabd.ttf": 5, "DejaVuSans.ttf": 3, "DejaVuSans-Bold.ttf": 1,
    "DejaVuSansCondensed*.ttf": 2, "DejaVuSansMono*.ttf": 2, "LiberationMono-*.ttf": 3,
    "NimbusMonoPS-*.otf": 3, "FreeMono.ttf": 1, "LiberationSerif-*.ttf": 5, "Carlito-*.ttf": 4,
    "Caladea-*.ttf": 1, "OpenSans-[RS]*.ttf": 3, "Roboto-[RM]*.ttf": 2, "C059-*.otf": 1,
    "URWGothic-*.otf": 1,
}  # fmt: skip


class Glyph(NamedTuple):
    ink: Image
    left: int
    top: int  # from the baseline
    advance: float


class Typeset(NamedTuple):
    ink: Image  # 255 is full ink
    text: str
    lines: NDArray[np.float32]  # by column: capitals' top and baseline over ROWS, or 0 and 0
    is_gap: NDArray[np.bool_]  # by column: between phrases


@cache
def _font_files() -> list[list[Path]]:
    files = sorted(f for d in ("fonts", "wine") for f in Path("/usr/share", d).rglob("*.?tf"))
    families = [[file for file in files if file.match(pattern)] for pattern in FONTS]
    if missing := [pattern for pattern, found in zip(FONTS, families, strict=True) if not found]:
        raise FileNotFoundError(f"Install the fonts that CONTRIBUTING.md lists; missing: {missing}")
    return families


@cache
def _glyphs(file: Path, cap_height: int) -> dict[str, Glyph]:
    capital = -ImageFont.truetype(file, 200).getbbox("H", anchor="ls")[1]
    font = ImageFont.truetype(file, 200 * cap_height / capital)
    glyphs = {}
    for character in ALPHABET[1:]:
        left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
        image = Pillow.new("L", (right - left, bottom - top))
        ImageDraw.Draw(image).text((-left, -top), character, 255, font, anchor="ls")
        glyphs[character] = Glyph(np.asarray(image), left, top, font.getlength(character))
    return glyphs


def _write(rng: random.Random, text: str, glyphs: dict[str, Glyph], room: int) -> tuple[Image, str]:
    """As much of the text as fits, with its baseline half way down three strips' height."""
    canvas = np.zeros((3 * ROWS, room + 2 * ROWS), np.uint8)
    tracking = rng.choice([0, 0, 0, rng.uniform(-2, 0), rng.uniform(-1.5, 2.5)])
    space = rng.choice([1, 1, 1, rng.uniform(0.8, 3.3)])
    wobble = rng.choice([0, 1, 2.5])  # printers round each character's position
    x, end, count = 12.0, 13, 0
    for index, character in enumerate(text):
        ink, left, top, advance = glyphs[character]
        if character == " ":
            if rng.random() < 0.03:  # a table's rule between two cells
                cv2.line(canvas, (int(x + 4), 0), (int(x + 4), 3 * ROWS), 255, rng.randint(1, 3))
            x += advance * space + tracking
            continue
        x0, y0 = int(x + left + wobble * rng.random()), 3 * ROWS // 2 + top
        if x0 + ink.shape[1] > room:
            break
        place = canvas[y0 : y0 + ink.shape[0], x0 : x0 + ink.shape[1]]
        np.maximum(place, ink, out=place)
        x, end, count = x + advance + tracking, x0 + ink.shape[1], index + 1
    if count > 8 and text[count - 1].isalpha() and rng.random() < 0.06:  # cut off by its box
        canvas[:, end - rng.randint(1, 5) :] = 0
    return canvas[:, rng.randint(2, 12) : end + rng.randint(1, 10)], text[:count]


def _litter(rng: random.Random) -> Image:
    """Nothing to read: blank paper, shreds of a rule, or part of a signature."""
    canvas = np.zeros((3 * ROWS, rng.randint(12, 50)), np.uint8)
    kind, width = rng.random(), canvas.shape[1]
    if kind < 0.5:
        canvas = canvas[:, : rng.randint(10, 18)].copy()
        canvas[:, 5 : 5 + rng.randint(1, 4)] = 255
        for _ in range(rng.randint(0, 8)):
            y = rng.randrange(3 * ROWS)
            canvas[y : y + rng.randint(1, 6)] = 0
    elif kind < 0.8:
        points = [(rng.randrange(width), rng.randint(ROWS // 2, 2 * ROWS)) for _ in range(6)]
        cv2.polylines(canvas, [np.array(points, np.int32)], False, 255, rng.randint(1, 4))
    return canvas


def _crop(rng: random.Random, line: Image, cap: int, baseline: int) -> Image:
    """One strip's height of the line, with what lies around it on a form."""
    start, width = 3 * ROWS // 2 - baseline, line.shape[1]
    crop = line[start : start + ROWS].copy()
    for side in (-1, 1):
        if rng.random() < 0.25:
            other = start + side * int(cap * rng.uniform(1.25, 1.6))
            other = min(max(other, 0), 2 * ROWS)
            np.maximum(crop, line[other : other + ROWS, ::-1], out=crop)
    thickness = rng.choice([1, 2, 2, 3])
    for chance, y in (
        (0.25, baseline + rng.randint(1, 11)),
        (0.12, baseline - cap - rng.randint(1, 9)),
        (0.01, baseline - rng.randint(0, cap)),
    ):
        if rng.random() < chance:
            end = rng.choice([width, width, rng.randrange(width)])
            cv2.line(crop, (0, y), (end, y + rng.randint(-1, 1)), 255, thickness)
    for x in (rng.randint(-1, 4), width - rng.randint(0, 4)):
        if rng.random() < 0.12:
            cv2.line(crop, (x, 0), (x, ROWS), 255, thickness)
    if rng.random() < 0.02:  # a pen stroke
        points = [(rng.randrange(width), rng.randint(-ROWS, 2 * ROWS)) for _ in range(3)]
        cv2.polylines(crop, [np.array(points, np.int32)], False, rng.randint(120, 255), 2)
    return crop


def typeset_strip(rng: random.Random, width: int) -> Typeset:
    ink = np.zeros((ROWS, width), np.uint8)
    lines = np.zeros((2, width), np.float32)
    is_gap = np.ones(width, bool)
    texts, x = [], rng.randint(0, ZOOM * GAP)
    while width - x > 60:
        file = rng.choice(rng.choices(_font_files(), list(FONTS.values()))[0])
        cap = rng.choice([21, 23, 25, 26, 27, 29, 30, 31, 33, 35])
        baseline = round(min(ROWS - 1, max(cap, (ROWS + cap) / 2 - 2 + rng.gauss(0, 2.4))))
        line, text = _write(rng, random_phrase(rng), _glyphs(file, cap), width - x - 10)
        if rng.random() < 0.07:
            line, text = _litter(rng), ""
        span = slice(x, x + line.shape[1])
        ink[:, span] = _crop(rng, line, cap, baseline)
        is_gap[span] = False
        if text:
            lines[:, span] = [[(baseline - cap + 0.01) / ROWS], [baseline / ROWS]]
            texts.append(text)
        x = span.stop + ZOOM * GAP + rng.randint(-2, 6)
    return Typeset(ink, "".join(texts), lines, is_gap)
