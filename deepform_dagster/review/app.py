"""Puts the views together."""

import secrets

from flask import Flask, jsonify, render_template
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError
from werkzeug.routing import BaseConverter

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.store import StorageError
from deepform_dagster.pipeline import settings
from deepform_dagster.review import (
    documents,
    evidence,
    history,
    paging,
    queue,
    spending,
    sponsors,
    wording,
)
from deepform_dagster.review.desk import Desk, desk, reviewer
from deepform_dagster.review.guards import MAX_UPLOAD_MB, guard


class _Sha256(BaseConverter):
    regex = "[0-9a-f]{64}"


def create_app() -> Flask:
    """Makes the page for the lake that the environment names, and counts it if nobody has yet."""
    app = Flask(__name__)
    app.secret_key = secrets.token_bytes()  # the session holds only the next page's message
    app.config["SESSION_COOKIE_NAME"] = "deepform_messages"
    app.url_map.converters["sha256"] = _Sha256
    app.extensions["desk"] = Desk(settings.open_lake())
    guard(app)
    for module in (queue, documents, evidence, spending, sponsors, history):
        app.register_blueprint(module.views)
    app.add_url_rule("/counting", "counting", lambda: jsonify(desk().index.is_counting))
    app.register_error_handler(DeepformError, _refusal)
    app.register_error_handler(HTTPException, _refusal)
    app.jinja_env.filters |= {function.__name__: function for function in wording.FILTERS}
    app.jinja_env.globals |= {
        "FIELD_NAMES": wording.FIELD_NAMES,
        "MAX_UPLOAD_MB": MAX_UPLOAD_MB,
        "index": app.extensions["desk"].index,
        "paging": paging,
        "reviewer": reviewer,
        "spending_url": spending.spending_url,
        "trail": queue.trail,
    }
    return app


def _refusal(error: Exception) -> ResponseReturnValue:
    if isinstance(error, SecurityError):  # no links can be built for a host that is not ours
        return "Open this page as localhost or 127.0.0.1.", 400
    message, status = f"{error}.", 503 if isinstance(error, StorageError) else 400
    if isinstance(error, HTTPException):
        message, status = str(error.description), error.code or 500
    if isinstance(error, RequestEntityTooLarge):
        message = f"That is too large. A PDF may be up to {MAX_UPLOAD_MB} MB."
    return render_template("refusal.html", message=message), status
