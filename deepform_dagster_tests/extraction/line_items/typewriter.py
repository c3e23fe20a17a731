"""Pages typed as text, so that a test shows the layout it is about."""

import re
from datetime import date
from decimal import Decimal

import numpy as np

from deepform_dagster.extraction.line_items import read_schedule
from deepform_dagster.reading.page import Page

WIDTH, HEIGHT, LEADING = 4.0, 9.0, 11.0  # one space joins words and two part them


def typed_page(text, number=1, is_ocr=False):
    words, boxes = [], []
    for line, content in enumerate(text.splitlines()):
        for word in re.finditer(r"\S+", content):
            words.append(word.group())
            top = line * LEADING
            boxes.append((word.start() * WIDTH, top, word.end() * WIDTH, top + HEIGHT))
    corners = np.array(boxes, np.float32).reshape(-1, 4)
    return Page(number, 612, 792, words, corners, np.ones(len(words), np.float32), is_ocr)


def typed_rows(*texts, gross=None, flight=(None, None), is_ocr=False):
    pages = [typed_page(text, number, is_ocr) for number, text in enumerate(texts, 1)]
    first, last = (day and date.fromisoformat(day) for day in flight)
    return read_schedule(pages).rows(gross and Decimal(gross), first, last)


def brief(rows):
    """Each row as `10/05-10/09 2x150`, once its amount has been checked."""
    assert all(row["spots"] * row["rate"] == row["amount"] for row in rows)
    return [
        f"{row['date_from']:%m/%d}-{row['date_to']:%m/%d} {row['spots']}x{row['rate']:.0f}"
        for row in rows
    ]


def column(rows, name):
    return [row[name] for row in rows]
