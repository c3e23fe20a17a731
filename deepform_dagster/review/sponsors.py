"""Merges and separates sponsors."""

from collections.abc import Collection

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from deepform_dagster.errors import DeepformError
from deepform_dagster.pipeline.corrections.record import sponsor_decisions
from deepform_dagster.plurals import counted
from deepform_dagster.review import suggestions
from deepform_dagster.review.desk import desk
from deepform_dagster.review.entry import MAX_LENGTH
from deepform_dagster.review.history import say_saved
from deepform_dagster.review.spending import spending_url
from deepform_dagster.schema.table import Row
from deepform_dagster.values import comparable

views = Blueprint("sponsors", __name__)


@views.get("/sponsors/<sponsor_id>")
def show(sponsor_id: str) -> str:
    index, query = desk().index, request.args.get("other", "").strip()
    index.refresh(is_urgent=True)
    spellings = _spellings(sponsor_id)
    return render_template(
        "sponsor.html",
        sponsor_id=sponsor_id,
        name=spellings[0]["sponsor"],
        spellings=[row for row in spellings if row["advertiser"]],
        others=suggestions.searched(index, sponsor_id, query)
        if query
        else suggestions.similar(index, sponsor_id),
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
