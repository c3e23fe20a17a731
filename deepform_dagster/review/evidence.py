"""Serves what an open document's view fetches: page images, words, runner-ups and the PDF."""

import io

import cv2
from flask import Blueprint, Response, abort, jsonify, send_file

from deepform_dagster.extraction.filing import alternatives
from deepform_dagster.reading.images import render_upright
from deepform_dagster.reading.page import Page, with_pdf
from deepform_dagster.review.desk import desk
from deepform_dagster.review.documents import own_pages
from deepform_dagster.review.wording import as_typed

views = Blueprint("evidence", __name__, url_prefix="/files/<sha256:sha256>")

LONG_SIDE_PIXELS = {"page": 2200, "thumbnail": 520}
RUNNER_UPS = 4


@views.get("/<any(page, thumbnail):size>/<int:number>.png")
def image(sha256: str, size: str, number: int) -> Response:
    page = _page(sha256, number)
    scale = LONG_SIDE_PIXELS[size] / max(page.width, page.height, 1)
    png = cv2.imencode(".png", render_upright(desk().pdf(sha256), page, scale))[1].tobytes()
    return Response(png, mimetype="image/png", headers={"Cache-Control": "private, max-age=3600"})


@views.get("/words/<int:number>")
def words(sha256: str, number: int) -> Response:
    """The page's printed rows, each a list of `[word, x0, y0, x1, y1]`."""
    page = _page(sha256, number)
    boxes = page.boxes.astype(float).round(1).tolist()
    return jsonify([[[page.words[index], *boxes[index]] for index in row] for row in page.rows])


@views.get("/<int:first_page>/runner-ups")
def runner_ups(sha256: str, first_page: int) -> Response:
    document = desk().filing(sha256).document_at(first_page)
    pages = with_pdf(own_pages(document), desk().pdf(sha256))
    return jsonify(
        {
            field: [
                {"text": as_typed(value), "confidence": chance, "page": page, "box": box}
                for value, chance, page, box, *_ in readings
                if value != document[field]
            ][:RUNNER_UPS]
            for field, readings in alternatives(pages, desk().model(), document["kind"]).items()
        }
    )


@views.get("/pdf")
def pdf(sha256: str) -> Response:
    found = desk().index.rows("SELECT file_id FROM documents WHERE sha256 = ? LIMIT 1", sha256)
    if not found:
        abort(404, "That file is not in the lake.")
    name = "".join(c if c.isalnum() else "-" for c in found[0]["file_id"])
    data = io.BytesIO(desk().pdf(sha256))
    return send_file(data, "application/pdf", as_attachment=True, download_name=f"{name}.pdf")


def _page(sha256: str, number: int) -> Page:
    pages = desk().pages(sha256)
    if not 1 <= number <= len(pages):
        abort(404, f"The file has no page {number}.")
    return pages[number - 1]
