"""Shows who changed what and when, and undoes it."""

import io
from itertools import groupby

import pyarrow as pa
from flask import Blueprint, Response, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from deepform_dagster.errors import DeepformError
from deepform_dagster.pipeline.corrections import record
from deepform_dagster.review.desk import REVIEWER_COOKIE, desk, reviewer
from deepform_dagster.review.paging import PAGE_ROWS, offset
from deepform_dagster.review.queue import trail
from deepform_dagster.review.wording import set_aside_note
from deepform_dagster.schema.table import Row
from deepform_dagster.tables import table_bytes

views = Blueprint("history", __name__)

NAME_LENGTH = 60
_YEAR_SECONDS = 365 * 24 * 3600


def changes_in(rows: pa.Table, start: int = 0) -> list[Row]:
    """A page of changes, the latest first. An undo shows as a mark on the change it took back."""
    undone = record.undone_changes(rows)
    undos = {row["undoes"]: row for row in record.rows_where(rows, "action", ["undo"]).to_pylist()}
    ids = _change_ids(rows)[::-1][start : start + PAGE_ROWS].to_pylist()
    entries = record.rows_where(rows, "change_id", ids).to_pylist()
    changes = []
    for change_id, group in groupby(entries, key=lambda row: row["change_id"]):
        own = list(group)
        undo = undos[change_id] if change_id in undone else None
        changes.append(own[0] | {"entries": own, "undo": undo})
    return changes[::-1]


def say_saved(message: str, rows: list[Row]) -> None:
    """Shows a message on the next page, with a button that undoes these rows and no others."""
    flash(f"{message} {set_aside_note(rows)}".strip(), f"saved {rows[0]['change_id']}")


@views.get("/history")
def show() -> str:
    rows = desk().index.record()
    changes = changes_in(rows, offset())
    return render_template("history.html", changes=changes, total=len(_change_ids(rows)))


@views.get("/corrections.csv")
def download() -> Response:
    data = io.BytesIO(table_bytes(desk().index.record(), ".csv"))
    return send_file(data, "text/csv", as_attachment=True, download_name="corrections.csv")


@views.post("/undo")
def undo() -> ResponseReturnValue:
    """Undoes the change that the form names, else this reviewer's latest."""
    with desk().saving, desk().changes() as changes:
        rows = desk().index.record()
        change_id = request.form.get("change_id") or _latest_own(rows)
        changes.undo(change_id)
    undone = record.rows_where(rows, "change_id", [change_id]).to_pylist()
    first = undone[0]
    done = "Restored." if first["action"] == "undo" else "Undone."
    flash(" ".join(filter(None, [done, _still_moved(undone), set_aside_note(changes.rows)])))
    if "stay" in request.form or not first["sha256"]:
        return redirect(_back(), 303)
    place = {"sha256": first["sha256"], "first_page": first["first_page"] or 1}
    return redirect(url_for("documents.show", **place, **trail()), 303)


@views.post("/reviewer")
def rename() -> Response:
    response = Response(status=204)
    name = " ".join(request.form["name"].split())[:NAME_LENGTH]
    response.set_cookie(REVIEWER_COOKIE, name, _YEAR_SECONDS, httponly=True, samesite="Lax")
    return response


def _latest_own(rows: pa.Table) -> str:
    ids = _change_ids(record.rows_where(record.in_force(rows), "reviewer", [reviewer()]))
    if not len(ids):
        raise DeepformError(f"{reviewer()} has made no change to undo")
    return str(ids[-1].as_py())


def _still_moved(undone: list[Row]) -> str:
    """Names a spelling of an undone merge that another change keeps where it is."""
    decisions = record.sponsor_decisions(desk().index.record())
    for row in undone:
        kept = row["action"] == "sponsor" and decisions.get(row["field"])
        if kept and row["old_value"] not in (row["new_value"], kept.sponsor):
            return f"But another change in History keeps “{row['field']}” with {kept.sponsor}."
    return ""


def _change_ids(rows: pa.Table) -> pa.Array:
    return rows["change_id"].filter(rows["undoes"].is_null()).unique()


def _back() -> str:
    referrer = request.referrer or ""
    return referrer if referrer.startswith(request.host_url) else url_for("history.show")
