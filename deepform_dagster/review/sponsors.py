"""From a sponsor's total to its buys and their documents; merging and separating sponsors."""

import re
from collections.abc import Collection
from datetime import timedelta

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from deepform_dagster.errors import DeepformError
from deepform_dagster.pipeline.corrections.record import sponsor_decisions
from deepform_dagster.review.desk import desk
from deepform_dagster.review.entry import MAX_LENGTH
from deepform_dagster.review.history import say_saved
from deepform_dagster.review.paging import PAGE_ROWS, offset
from deepform_dagster.review.search import MOST_WORDS
from deepform_dagster.review.wording import counted
from deepform_dagster.schema.table import Row
from deepform_dagster.values import comparable

views = Blueprint("sponsors", __name__)

UNNAMED = "none"  # stands in addresses for the buys whose sponsor was not found
SIMILAR_SHOWN = 6
WEEKS_SHOWN = 104

_USUAL_WORDS = ("committee", "congress", "elect", "friends", "house", "president", "senate")
_OF_SPONSOR = f"sponsor_id IS NOT DISTINCT FROM nullif(?, '{UNNAMED}')"
_OF_YEAR = "? IN ('', election_year)"
_SUMS = """count(*) AS buys, sum(ordered_amount) AS ordered, sum(invoiced_amount) AS invoiced,
    sum(ordered_needs_review_amount) AS ordered_in_doubt,
    sum(invoiced_needs_review_amount) AS invoiced_in_doubt"""


@views.before_request
def _keep_totals_current() -> None:
    desk().index.refresh(is_urgent=True)


@views.get("/sponsors")
def listing() -> str:
    """A search finds a sponsor by the words of any of its spellings."""
    words = request.args.get("q", "").split()[:MOST_WORDS]
    rows = desk().index.rows(
        f"""SELECT coalesce(sponsor_id, '{UNNAMED}') AS id, sponsor, {_SUMS},
            count(*) OVER () AS total
        FROM buys WHERE {_OF_YEAR} AND ({not words} OR sponsor_id IN (
            SELECT sponsor_id FROM spellings WHERE list_bool_and(
                [contains(lower(concat_ws(' ', sponsor, advertiser)), lower(word))
                FOR word IN ?::TEXT[]])))
        GROUP BY sponsor_id, sponsor
        ORDER BY greatest(ordered, invoiced) DESC, id LIMIT {PAGE_ROWS} OFFSET {offset()}""",
        *(_year(), words),
    )
    return render_template("sponsors.html", rows=rows, years=_years(), year=_year())


@views.get("/sponsors/<sponsor_id>")
def show(sponsor_id: str) -> str:
    index, spellings = desk().index, _spellings(sponsor_id)
    buys = f"FROM buys WHERE {_OF_SPONSOR} AND {_OF_YEAR}"
    [totals] = index.rows(
        f"""SELECT {_SUMS}, count(DISTINCT station) AS stations,
            any_value(fec_committee_id) AS fec_committee_id {buys}""",
        *(sponsor_id, _year()),
    )
    rows = index.rows(
        f"""{buys} ORDER BY greatest(ordered_amount, invoiced_amount) DESC, buy_id
        LIMIT {PAGE_ROWS} OFFSET {offset()}""",
        *(sponsor_id, _year()),
    )
    name = spellings[0]["sponsor"] if spellings else None
    return render_template(
        "sponsor.html",
        sponsor_id=sponsor_id,
        name=name,
        totals=totals,
        rows=rows,
        weeks=_weeks(sponsor_id),
        spellings=[row for row in spellings if row["advertiser"]],
        others=_similar(sponsor_id, name) if name else [],
        years=_years(),
        year=_year(),
    )


@views.get("/buys/<buy_id>")
def buy(buy_id: str) -> str:
    index = desk().index
    buys = index.rows("FROM buys WHERE buy_id = ?", buy_id)
    if not buys:
        abort(404, "There is no such buy. A correction may have joined it to another.")
    rows = index.rows("FROM documents WHERE buy_id = ? ORDER BY kind, flight_from, file_id", buy_id)
    return render_template(
        "buy.html", buy=buys[0], sponsor_id=buys[0]["sponsor_id"] or UNNAMED, rows=rows
    )


@views.post("/sponsors/<sponsor_id>/merge")
def merge(sponsor_id: str) -> ResponseReturnValue:
    """The other sponsor's spellings take this one's name."""
    own, other = _named_spellings(sponsor_id), _named_spellings(request.form["other"])
    name = own[0]["sponsor"]
    rows = _record([(row, name) for row in (*other, *own)])
    say_saved(f"Merged {other[0]['sponsor']} into {name}.", rows)
    return redirect(url_for(".listing", q=name), 303)


@views.post("/sponsors/<sponsor_id>/separate")
def separate(sponsor_id: str) -> ResponseReturnValue:
    own, chosen = _named_spellings(sponsor_id), request.form.getlist("spelling")
    moved = [row for row in own if row["advertiser"] in chosen]
    if not moved:
        raise DeepformError("tick the spellings that belong to another sponsor")
    name = " ".join(request.form["name"].split()) or moved[0]["advertiser"]
    if not comparable(name) or len(name) > MAX_LENGTH:
        raise DeepformError(f"a sponsor's name has 1 to {MAX_LENGTH} letters or digits")
    if comparable(name) == comparable(own[0]["sponsor"]) and moved != own:
        raise DeepformError(f"type a name for them that differs from {own[0]['sponsor']}")
    # The rest are named too, or those that resemble a moved spelling would follow it.
    rows = _record([(row, name if row in moved else row["sponsor"]) for row in own], chosen)
    say_saved(f"Moved {counted(len(moved), 'spelling')} to {name}.", rows)
    return redirect(url_for(".listing"), 303)


def _record(names: list[tuple[Row, str]], chosen: Collection[str] = ()) -> list[Row]:
    moves = {row["advertiser"]: (row["sponsor"], name) for row, name in names}
    with desk().saving, desk().changes() as changes:
        changes.set_sponsors(moves, chosen)
    return changes.rows


def _spellings(sponsor_id: str) -> list[Row]:
    if sponsor_id == UNNAMED:
        return []
    # As they were counted: a name that was corrected since may be another sponsor's.
    rows = desk().index.rows(
        "FROM spellings WHERE sponsor_id = ? ORDER BY documents DESC, advertiser", sponsor_id
    )
    return rows or abort(404, "There is no such sponsor. It may have been merged into another.")


def _named_spellings(sponsor_id: str) -> list[Row]:
    """As they stand now, after any merges that the last count has not seen."""
    counted_rows = _spellings(sponsor_id)
    name = counted_rows[0]["sponsor"] if counted_rows else None
    names = {row["advertiser"]: name for row in counted_rows if row["advertiser"]}
    index = desk().index
    touched = set(index.uncounted()["field"].to_pylist())
    decisions = sponsor_decisions(index.record())
    names |= {each: decisions[each].sponsor for each in decisions if each in touched}
    rows = [{"advertiser": each, "sponsor": name} for each in names if names[each] == name]
    return rows or abort(400, "No spelling is that sponsor's. It may just have been merged.")


def _similar(sponsor_id: str, name: str) -> list[Row]:
    """Those that the search finds, or else those that share the most of this one's own words."""
    searched = request.args.get("other", "").strip()
    own = [word for word in re.findall("[a-z]{4,}", name.lower()) if word not in _USUAL_WORDS]
    words = [searched] if searched else own
    return desk().index.rows(
        f"""SELECT sponsor_id, sponsor, sum(documents)::INT AS documents,
            max(len([word FOR word IN $2::TEXT[]
                IF contains(lower(sponsor || ' ' || advertiser), lower(word))])) AS shared
        FROM spellings WHERE sponsor_id != $1 GROUP BY sponsor_id, sponsor HAVING shared > 0
        ORDER BY shared DESC, jaro_similarity(lower(sponsor), lower($3)) DESC, sponsor
        LIMIT {SIMILAR_SHOWN}""",
        *(sponsor_id, words, name),
    )


def _weeks(sponsor_id: str) -> list[Row]:
    """Every week from the first with spending to the last, or only the latest of them."""
    rows = desk().index.rows(
        f"""SELECT week, coalesce(sum(ordered_amount), 0) AS ordered,
            coalesce(sum(invoiced_amount), 0) AS invoiced
        FROM spending WHERE {_OF_SPONSOR} AND {_OF_YEAR} AND week IS NOT NULL GROUP BY week""",
        *(sponsor_id, _year()),
    )
    known = {row["week"]: row for row in rows}
    if not known:
        return []
    first, last = min(known), max(known)
    weeks = (last - timedelta(weeks=back) for back in reversed(range(WEEKS_SHOWN)))
    return [known.get(w, {"week": w, "ordered": 0, "invoiced": 0}) for w in weeks if w >= first]


def _year() -> str:
    return request.args.get("year", "")


def _years() -> list[str]:
    rows = desk().index.rows("SELECT DISTINCT election_year FROM buys ORDER BY ALL")
    return [row["election_year"] for row in rows]
