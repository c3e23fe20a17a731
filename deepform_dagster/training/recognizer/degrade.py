"""What printing, faxing, scanning and compression do to a strip of clean text."""

import random
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.strip import HEIGHT

Ink = NDArray[np.float32]  # 0 is paper, 1 is full ink


@cache
def _noise_field(grain: float) -> Ink:
    field = np.random.default_rng(0).standard_normal((600, 4000), np.float32)
    field = np.asarray(cv2.GaussianBlur(field, (0, 0), grain))
    return np.asarray(field / field.std())


def _noise(rng: random.Random, like: Ink) -> Ink:
    field = _noise_field(rng.choice([0.3, 0.3, 0.6, 0.9]))
    y, x = (rng.randrange(a - b) for a, b in zip(field.shape, like.shape, strict=True))
    return field[y : y + like.shape[0], x : x + like.shape[1]]


def _halftone(rng: random.Random, like: Ink) -> Ink:
    """A printer's gray: a lattice of dots."""
    y, x = (np.arange(size, dtype=np.float32) * rng.uniform(1.1, 2.4) for size in like.shape)
    dots: Ink = np.maximum(np.outer(np.sin(y), np.sin(x)), 0)
    return dots * rng.uniform(0.2, 0.9)


def _scan(rng: random.Random, ink: Ink) -> Ink:
    """Blur, noise and, for most scanners, a threshold that thickens or breaks the strokes."""
    pixel = ink.shape[0] / HEIGHT
    blur = rng.uniform(0.25, 0.85) * pixel
    ink = np.asarray(cv2.GaussianBlur(ink, (5, 5), blur))
    if rng.random() < 0.18:  # a JPEG's ripples, printed and scanned again: spatter around strokes
        halo = np.minimum(np.asarray(cv2.blur(ink, (13, 13)), np.float32), 0.15)
        ink = ink + halo * (_noise(rng, ink) + 0.4) * rng.uniform(0.5, 1.7)
    elif rng.random() < 0.08:
        ink = np.maximum(ink, _halftone(rng, ink))
    ink = ink + _noise(rng, ink) * rng.choice([0.01, 0.03, 0.06, rng.uniform(0.05, 0.13)])
    if rng.random() < 0.6:
        full = min(float(ink[ink.shape[0] // 2].max()), 1.0)
        ink = (ink > max(full, 0.4) * rng.triangular(0.18, 0.65, 0.4)).astype(np.float32)
    else:
        ink = np.clip((ink - rng.uniform(0, 0.2)) * rng.uniform(0.9, 2.2), 0, 1)
    if rng.random() < 0.12:
        ink[_noise(rng, ink) > rng.uniform(2.1, 3.2)] = 1
    if rng.random() < 0.08:  # toner that did not take
        ink[_noise(rng, ink) > rng.uniform(0.8, 2)] = 0
    return ink


def _warp(rng: random.Random, clean: Image) -> Image:
    """Small, smooth bends, which stand in for the typefaces we do not have."""
    height, width = clean.shape
    coarse = np.empty((height // 9, width // 9), np.float32)
    y, x = (np.asarray(axis) for axis in np.indices(clean.shape, np.float32))
    for axis in (x, y):
        axis += cv2.resize(_noise(rng, coarse) * rng.uniform(0.3, 0.9), (width, height))
    return np.asarray(cv2.remap(clean, x, y, cv2.INTER_LINEAR))


def degrade(rng: random.Random, clean: Image, width: int) -> Image:
    """The strip as the recognizer would get it from a scan: HEIGHT by `width`, 255 for ink."""
    rows = round(rng.triangular(15, 38, 24))
    columns = round(clean.shape[1] * rows / clean.shape[0])
    if rng.random() < 0.06:  # a standard fax has half as many rows
        rows = max(rows // 2, 13)
    if rng.random() < 0.3:
        clean = _warp(rng, clean)
    weight = rng.random()
    if weight < 0.18:
        change = cv2.dilate if weight < 0.12 else cv2.erode
        clean = np.asarray(change(clean, np.ones((rng.randint(1, 2), 2), np.uint8)))
    small = cv2.resize(cv2.blur(clean, (2, 2)), (columns, rows))
    ink = _scan(rng, np.divide(small, 255, dtype=np.float32))
    if rng.random() < 0.45:
        ink = np.asarray(cv2.GaussianBlur(ink, (3, 3), rng.uniform(0.4, 0.8)))
    paper = rng.choice([0, 0, 0, 0, rng.triangular(0, 70, 0)])
    darkest = rng.choice([255, 255, 255, rng.triangular(paper + 90, 255, 255)])
    image = cv2.convertScaleAbs(ink, alpha=darkest - paper, beta=paper)
    if rng.random() < 0.4:
        jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(20, 85)])[1]
        image = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return np.asarray(cv2.resize(image, (width, HEIGHT)))
