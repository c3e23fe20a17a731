"""Pages with a model's predictions drawn on them, to show at a glance what it has learned."""

import io
from itertools import islice

from deepform_dagster.reading.images import render_upright
from deepform_dagster.reading.page import Box
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.table import Row
from deepform_dagster.workshop.evaluation import Report
from deepform_dagster.workshop.labels.label import Example

PAGES_OF_EACH = 2  # from filings with a mistake, and from those with none
_SCALE = 1.5


def drawn_pages(examples: list[Example], report: Report) -> dict[str, bytes]:
    """PNG files by name, of filings in the report. A wrong value is red."""
    wrong = {(error["file_id"], error["field"]) for error in report.errors}
    mistaken = {file_id for file_id, _ in wrong}
    known = [example for example in examples if example.label.file_id in report.extractions]
    chosen = [
        example
        for has_mistake in (True, False)
        for example in islice(
            (each for each in known if (each.label.file_id in mistaken) == has_mistake),
            PAGES_OF_EACH,
        )
    ]
    pictures = {}
    for number, example in enumerate(chosen, start=1):
        file_id = example.label.file_id
        row = next(row for row in report.extractions[file_id].documents if row["is_main"])
        fields = {field for other, field in wrong if other == file_id}
        pictures[f"predictions/{number}.png"] = _drawn(example, row, fields)
    return pictures


def _drawn(example: Example, row: Row, wrong: set[str]) -> bytes:
    from PIL import Image, ImageDraw

    page = example.pages[row["first_page"] - 1]
    scale = _SCALE * 792 / max(page.width, page.height)
    if example.pdf:
        gray = render_upright(example.pdf.read_bytes(), page, scale)
        picture = Image.fromarray(gray).convert("RGB")
    else:
        picture = Image.new("RGB", (int(page.width * scale), int(page.height * scale)), "white")
    pen = ImageDraw.Draw(picture)
    if not example.pdf:
        for word, corner in zip(page.words, (page.boxes[:, :2] * scale).tolist(), strict=True):
            pen.text(corner, word, "black")
    pen.text((4, 2), example.label.file_id, "blue")
    for field in FIELDS:
        if row[f"{field}_page"] == page.number:
            x0, y0, x1, y1 = (side * scale for side in Box.parse(row[f"{field}_box"]))
            color = "red" if field in wrong else "green"
            pen.rectangle((x0, y0, x1, y1), outline=color, width=2)
            pen.text((x0, y0), field, color, anchor="ld", stroke_width=2, stroke_fill="white")
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()
