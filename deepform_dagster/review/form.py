"""Checks a document's form as it was sent, and finds everything that keeps it from being saved."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import NamedTuple

from deepform_dagster.errors import DeepformError
from deepform_dagster.pipeline.corrections.changes import Fix
from deepform_dagster.pipeline.corrections.reviews import section_of, sections_as_text
from deepform_dagster.reading.page import Box, Page
from deepform_dagster.review.entry import contradictions, located, marked_value, typed_value
from deepform_dagster.review.wording import FIELD_NAMES, as_typed
from deepform_dagster.schema.table import Row


class Edit(NamedTuple):
    text: str
    place: str  # the page and box that the text was taken from, if any


@dataclass
class Submission:
    edits: dict[str, Edit] = field(default_factory=dict)
    fixes: dict[str, Fix] = field(default_factory=dict)
    # By field, or under "" for the whole document.
    faults: dict[str, str] = field(default_factory=dict)
    clashes: dict[str, str] = field(default_factory=dict)


def check_form(
    form: Mapping[str, str], document: Row, vouched: Mapping[str, Row], pages: list[Page]
) -> Submission:
    """Reads the edited fields. With `confirm`, a field is confirmed; with `accept`, all are."""
    found = Submission(edits=_edits(form))
    for name, edit in found.edits.items():
        try:
            found.fixes[name] = _fix(name, edit, pages)
        except DeepformError as error:
            found.faults[name] = str(error)
    if (name := form.get("confirm", "")) in FIELD_NAMES and name not in found.edits:
        found.fixes[name] = Fix(document[name])
    chosen = [*found.edits, *found.fixes, *(FIELD_NAMES if "accept" in form else [])]

    values = document | {name: fix.value for name, fix in found.fixes.items()}
    for pair, cause in contradictions(values | dict.fromkeys(found.faults)).items():
        if blamed := next((name for name in chosen if name in pair), None):
            found.faults[blamed] = f"{cause}. If both are wrong, change both before you save"

    # A refused form comes back with today's values, so then every change must be pointed out.
    changed = _changed_meanwhile(form, document, vouched)
    if found.faults or changed.keys() & {"", *chosen}:
        found.clashes = changed

    for name in [name for name, fix in found.fixes.items() if fix.value == document[name]]:
        place = document[f"{name}_page"], document[f"{name}_box"]
        found.fixes[name] = Fix(document[name], *place, "confirm")
        if name in vouched:
            del found.fixes[name]
    return found


def _edits(form: Mapping[str, str]) -> dict[str, Edit]:
    sent = {n: Edit(form[n], form.get(f"place.{n}", "")) for n in FIELD_NAMES if n in form}
    return {n: edit for n, edit in sent.items() if edit != (form.get(f"shown.{n}", ""), "")}


def _fix(name: str, edit: Edit, pages: list[Page]) -> Fix:
    if not (edit.place and edit.text.strip()):
        return located(name, typed_value(name, edit.text), pages)
    try:
        number, corners = edit.place.split(" ", 1)
        [page], box = [page for page in pages if page.number == int(number)], Box.parse(corners)
    except (ValueError, TypeError) as error:
        raise DeepformError("that place is not on this document's pages") from error
    if not all(map(isfinite, box)):
        raise DeepformError("a place is a page and the four sides of a box")
    # Picked words that were then retyped keep their box, but are held to the rules for typing.
    read = marked_value if set(edit.text.split()) <= set(page.words) else typed_value
    return Fix(read(name, edit.text), page.number, str(box))


def _changed_meanwhile(
    form: Mapping[str, str], document: Row, vouched: Mapping[str, Row]
) -> dict[str, str]:
    changed = {}
    if form["shown"] != sections_as_text([section_of(document)]):
        changed[""] = "this document's pages or kind changed while you were looking"
    for name, title in FIELD_NAMES.items():
        if form.get(f"shown.{name}", "") != (now := as_typed(document[name])):
            who = vouched[name]["reviewer"] if name in vouched else "an undo or a new model"
            changed[name] = f"while you were looking, {who} changed {title} to {now or 'blank'}"
    return changed
