"""Merges and separates sponsors."""

from collections.abc import Collection

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.merge_suggestions import likeliest_first
from deepform_dagster.pipeline.corrections.record import sponsor_decisions
from deepform_dagster.review.desk import desk
from deepform_dagster.review.entry import MAX_LENGTH
from deepform_dagster.review.history import say_saved
from deepform_dagster.review.search import matches, searchable
from deepform_dagster.review.spending import spending_url
from deepform_dagster.review.wording import counted
from deepform_dagster.schema.table import Row
from deepform_dagster.values import comparable

views = Blueprint("sponsors", __name__)

SIMILAR_SHOWN = 6


@views.get("/sponsors/<sponsor_id>")
def show(sponsor_id: str) -> str:
    desk().index.refresh(is_urgent=True)
    spellings, searched = _spellings(sponsor_id), request.args.get("other", "").strip()
    return render_template(
        "sponsor.html",
        sponsor_id=sponsor_id,
        name=spellings[0]["sponsor"],
        spellings=[row for row in spellings if row["advertiser"]],
        others=_found(sponsor_id, searched) if searched else _similar(sponsor_id),
    )


@views.post("/sponsors/<sponsor_id>/merge")
def merge(sponsor_id: str) -> ResponseReturnValue:
    """Gives the other sponsor's spellings this one's name."""
    own, other = _named_spellings(sponsor_id), _named_spellings(request.form["other"])
    name = own[0]["sponsor"]
    rows = _record([(row, name) for row in (*other, *own)])
    say_saved(f"Merged {other[0]['sponsor']} into {name}.", rows)
    return redirect(spending_url(view="sponsors", q=name), 303)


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
    return redirect(spending_url(view="sponsors", q=name), 303)


def _record(names: list[tuple[Row, str]], chosen: Collection[str] = ()) -> list[Row]:
    moves = {row["advertiser"]: (row["sponsor"], name) for row, name in names}
    # A decision here covers a spelling everywhere, and so would take its namesakes along.
    for shared in desk().index.rows(
        """SELECT advertiser FROM spellings WHERE list_contains(?, advertiser)
        GROUP BY advertiser HAVING count(DISTINCT sponsor_id) > 1""",
        list(moves),
    ):
        if len(set(moves.pop(shared["advertiser"]))) > 1:
            raise DeepformError(
                f"several sponsors print “{shared['advertiser']}”. To move one state's, "
                "list it with that state in sponsor-overrides.csv"
            )
    with desk().saving, desk().changes() as changes:
        changes.set_sponsors(moves, chosen)
    return changes.rows


def _spellings(sponsor_id: str) -> list[Row]:
    # As they were counted: a name that was corrected since may be another sponsor's.
    rows = desk().index.rows(
        "FROM spellings WHERE sponsor_id = ? ORDER BY documents DESC, advertiser", sponsor_id
    )
    return rows or abort(404, "There is no such sponsor. It may have been merged into another.")


def _named_spellings(sponsor_id: str) -> list[Row]:
    """Gives a sponsor's spellings now, after any merges that the last count has not seen."""
    counted_rows = _spellings(sponsor_id)
    name = counted_rows[0]["sponsor"]
    names = {row["advertiser"]: name for row in counted_rows if row["advertiser"]}
    index = desk().index
    touched = set(index.uncounted()["field"].to_pylist())
    decisions = sponsor_decisions(index.record())
    names |= {each: decisions[each].sponsor for each in decisions if each in touched}
    rows = [{"advertiser": each, "sponsor": name} for each in names if names[each] == name]
    return rows or abort(400, "No spelling is that sponsor's. It may just have been merged.")


def _found(sponsor_id: str, query: str) -> list[Row]:
    conditions, words = zip(*matches(searchable("sponsor", "spelled"), query), strict=True)
    return desk().index.rows(
        f"""SELECT sponsor_id, sponsor, sum(documents)::INT AS documents,
            string_agg(advertiser, '|') AS spelled
        FROM spellings WHERE sponsor_id != ? GROUP BY ALL HAVING {" AND ".join(conditions)}
        ORDER BY documents DESC, sponsor LIMIT {SIMILAR_SHOWN}""",
        *(sponsor_id, *words),
    )


def _similar(sponsor_id: str) -> list[Row]:
    """Ranks other sponsors by the words that they share with this one. Rare words weigh most.

    The same candidate's other committees then go first.
    """
    rows = desk().index.rows(
        rf"""WITH words AS (
            SELECT DISTINCT sponsor_id, unnest(regexp_extract_all(
                lower(concat_ws(' ', sponsor, advertiser)), '\pL{{3,}}')) AS word
            FROM spellings
        ), weights AS (
            SELECT word, 1 / count(*) AS weight FROM words
            WHERE word IN (SELECT word FROM words WHERE sponsor_id = $1) GROUP BY word
        )
        SELECT sponsor_id, sponsor, documents, names FROM words JOIN weights USING (word) JOIN (
            SELECT sponsor_id, sponsor, sum(documents)::INT AS documents,
                list(DISTINCT coalesce(advertiser, sponsor)) AS names
            FROM spellings GROUP BY ALL
        ) USING (sponsor_id)
        WHERE sponsor_id != $1 GROUP BY ALL
        ORDER BY sum(weight) DESC, sponsor LIMIT {10 * SIMILAR_SHOWN}""",
        sponsor_id,
    )
    found = {row["sponsor_id"]: row for row in rows}
    own = {row["advertiser"] or row["sponsor"] for row in _spellings(sponsor_id)}
    ranked = likeliest_first(own, {key: row["names"] for key, row in found.items()})
    return [found[key] for key in ranked[:SIMILAR_SHOWN]]
