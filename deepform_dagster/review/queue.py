"""Lists the documents that need review: those that would teach the most, then the largest."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from deepform_dagster.errors import DeepformError
from deepform_dagster.review.desk import desk
from deepform_dagster.review.paging import PAGE_ROWS, offset
from deepform_dagster.review.search import matches
from deepform_dagster.schema.kinds import KINDS
from deepform_dagster.values import parse_date

views = Blueprint("queue", __name__)

SEARCH = ("show", "q", "sponsor", "advertiser", "station", "kind", "from", "to")
_PLACE = ("page", "lesson", "stake")
LISTS = {
    "review": ("To review", "needs_review AND error IS NULL"),
    "corrected": ("Corrected", "corrected_fields IS NOT NULL"),
    "all": ("All documents", "error IS NULL"),
    "failed": ("Unreadable", "error IS NOT NULL"),
}
_ORDER = "lesson DESC, at_stake DESC, sha256, first_page"
_BACKWARD = "lesson, at_stake, sha256 DESC, first_page DESC"


def search() -> dict[str, Any]:
    return {name: text for name in SEARCH if (text := request.args.get(name, "").strip())}


def trail() -> dict[str, Any]:
    """The search and the place in its results, which a document's links carry along."""
    return search() | {name: request.args[name] for name in _PLACE if name in request.args}


def condition(terms: Mapping[str, str]) -> tuple[str, list[Any]]:
    """SQL for all of the terms but `show`, and its parameters."""
    parts: list[tuple[str, Any]] = [
        *matches("words", terms.get("q", "")),
        *matches("names", terms.get("sponsor", "")),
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
        f"""FROM documents JOIN (
            SELECT row, lesson FROM {_ranked()} WHERE {where} AND {listed}
            ORDER BY {_ORDER}, file_id LIMIT {PAGE_ROWS} OFFSET {offset()}
        ) ON rowid = row ORDER BY {_ORDER}, file_id""",
        *values,
    )
    return render_template(
        "queue.html", rows=rows, totals=totals, terms=terms, shown=name, lists=LISTS, kinds=KINDS
    )


@views.get("/<any(next, previous):way>/<sha256:sha256>/<int:first_page>")
def step(way: str, sha256: str, first_page: int) -> ResponseReturnValue:
    """Opens a document's neighbor in the list, going by where it stood when it was opened."""
    where, values = condition(search())
    sign, order = (">", _ORDER) if way == "next" else ("<", _BACKWARD)
    rows = desk().index.rows(
        f"""SELECT sha256, first_page, lesson, at_stake AS stake FROM {_ranked()}
        WHERE {where} AND {LISTS[_list_name()][1]} AND (sha256, first_page) != (?, ?)
            AND (-lesson, -at_stake, sha256, first_page) {sign} (?, ?, ?, ?)
        ORDER BY {order} LIMIT 1""",
        *values,
        *(sha256, first_page),
        *(-_number("lesson", 0), -_number("stake", 10**16), sha256, first_page),
    )
    if not rows:
        flash(f"That was the {'last' if way == 'next' else 'first'} one in this list.")
        return redirect(url_for(".show", **search()))
    return redirect(url_for("documents.show", **(trail() | rows[0])))


def _ranked() -> str:
    """SQL for the documents, each with how many others it would teach in the list to review."""
    return f"""(
        SELECT documents.rowid AS row, documents.*,
            coalesce(peers, 0) * {int(_list_name() == "review")} AS lesson
        FROM documents LEFT JOIN lessons USING (sha256, first_page)
    )"""


def _number(name: str, default: int) -> Decimal:
    text = request.args.get(name, "")
    return Decimal(text if re.fullmatch(r"[0-9]{1,16}(\.[0-9]{2})?", text) else default)


def _list_name() -> str:
    name = request.args.get("show", "")
    return name if name in LISTS else "review"
