"""Serves the report's views over the last count, with links to what only the lake has."""

import mimetypes
from urllib.parse import urlencode

from flask import Blueprint, Response, render_template, send_from_directory, url_for

from deepform_dagster.publishing.report import assets
from deepform_dagster.publishing.report.parts import BUYS_PER_PART
from deepform_dagster.review import counting
from deepform_dagster.review.desk import desk

views = Blueprint("spending", __name__)


@views.get("/spending")
def show() -> str:
    desk().index.refresh(is_urgent=True)
    return render_template("spending.html", buys_per_part=BUYS_PER_PART)


@views.get("/report/<name>")
def file(name: str) -> Response:
    if name in assets():
        return Response(assets()[name], mimetype=mimetypes.guess_type(name)[0])
    return send_from_directory(counting.report_folder(), name)


def spending_url(**view: str) -> str:
    return f"{url_for('spending.show')}#{urlencode(view)}"
