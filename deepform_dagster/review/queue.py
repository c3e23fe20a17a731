"""The queue: documents that need review, the most dollars at stake first."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from deepform_dagster.errors import DeepformError
from deepform_dagster.review.desk import desk
from deepform_dagster.review.paging import PAGE_ROWS, offset
from deepform_dagster.schema.kinds import KINDS
from deepform_dagster.values import parse_date

views = Blueprint("queue", __name__)

SEARCH = ("show", "q", "sponsor", "advertiser", "station", "kind", "from", "to")
LISTS = {
    "review": ("To review", "needs_review AND error IS NULL"),
    "corrected": ("Corrected", "corrected_fields IS NOT NULL"),
    "all": ("All documents", "error IS NULL"),
    "failed": ("Unreadable", "error IS NOT NULL"),
}
ORDER = "at_stake DESC, sha256, first_page"
MOST_WORDS = 12


def search() -> dict[str, Any]:
    return {name: text for name in SEARCH if (text := request.args.get(name, "").strip())}


def trail() -> dict[str, Any]:
    """The search and the place in its results, which a document's links carry along."""
    return search() | {name: request.args[name] for name in ["stake"] if name in request.args}


def condition(terms: Mapping[str, str]) -> tuple[str, list[Any]]:
    """SQL for all of the terms but `show`, and its parameters."""
    parts: list[tuple[str, Any]] = [
        (f"contains({column}, lower(?))", word)
        for name, column in (("q", "words"), ("sponsor", "names"))
        for word in terms.get(name, "").split()[:MOST_WORDS]
    ]
    if "station" in terms:
        sql = "contains(upper(concat_ws(' ', station, call_sign)), ?)"
        parts.append((sql, terms["station"].upper().removesuffix("-TV")))
    parts += [(f"{name} = ?", terms[name]) for name in ("kind", "advertiser") if name in terms]
    for name, sql in (("from", "flight_to >= ?"), ("to", "flight_from <= ?")):
        if name in terms:
            if not (day := parse_date(terms[name])):
                raise DeepformError(f"“{terms[name]}” is not a date")
            parts.append((sql, day))
    return " AND ".join(["true", *(sql for sql, _ in parts)]), [value for _, value in parts]


@views.get("/")
def show() -> str:
    index, terms = desk().index, search()
    index.refresh(is_urgent="recount" in request.args)
    name = _list_name()
    where, values = condition(terms)
    listed = LISTS[name][1]
    counts = ", ".join(f"count(*) FILTER ({sql}) AS '{key}'" for key, (_, sql) in LISTS.items())
    [totals] = index.rows(
        f"SELECT {counts}, sum(at_stake) FILTER ({listed}) AS stake FROM documents WHERE {where}",
        *values,
    )
    rows = index.rows(
        f"""FROM documents WHERE rowid IN (
            SELECT rowid FROM documents WHERE {where} AND {listed}
            ORDER BY {ORDER}, file_id LIMIT {PAGE_ROWS} OFFSET {offset()}
        ) ORDER BY {ORDER}, file_id""",
        *values,
    )
    return render_template(
        "queue.html", rows=rows, totals=totals, terms=terms, shown=name, lists=LISTS, kinds=KINDS
    )


@views.get("/<any(next, previous):way>/<sha256:sha256>/<int:first_page>")
def step(way: str, sha256: str, first_page: int) -> ResponseReturnValue:
    """Goes on from where a document stood when it was opened, even if its amount has changed."""
    where, values = condition(search())
    stake = re.fullmatch(r"[0-9]{1,16}\.[0-9]{2}", request.args.get("stake", ""))
    sign, order = (">", ORDER) if way == "next" else ("<", "at_stake, sha256 DESC, first_page DESC")
    rows = desk().index.rows(
        f"""SELECT sha256, first_page, at_stake FROM documents
        WHERE {where} AND {LISTS[_list_name()][1]} AND (sha256, first_page) != (?, ?)
            AND (-at_stake, sha256, first_page) {sign} (?, ?, ?)
        ORDER BY {order} LIMIT 1""",
        *values,
        *(sha256, first_page),
        *(-Decimal(stake[0] if stake else 10**16), sha256, first_page),
    )
    if not rows:
        flash(f"That was the {'last' if way == 'next' else 'first'} one in this list.")
        return redirect(url_for(".show", **search()))
    [row] = rows
    place = {"sha256": row["sha256"], "first_page": row["first_page"], "stake": row["at_stake"]}
    return redirect(url_for("documents.show", **place, **search()))


def _list_name() -> str:
    name = request.args.get("show", "")
    return name if name in LISTS else "review"
