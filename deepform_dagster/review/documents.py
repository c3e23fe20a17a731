"""One document: its pages beside its fields, and the forms that correct them."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from deepform_dagster.errors import DeepformError
from deepform_dagster.extraction.doubts import SURE_OF_VALUE
from deepform_dagster.pipeline.corrections.changes import Fix
from deepform_dagster.pipeline.corrections.overlay import reread_lines
from deepform_dagster.pipeline.corrections.record import rows_where
from deepform_dagster.pipeline.corrections.reviews import section_of, sections_as_text
from deepform_dagster.reading.page import Box, Page
from deepform_dagster.review.desk import FileUnderReview, desk
from deepform_dagster.review.entry import is_wording
from deepform_dagster.review.form import Submission, check_form
from deepform_dagster.review.history import changes_in, say_saved
from deepform_dagster.review.queue import trail
from deepform_dagster.review.wording import FIELD_NAMES, as_typed
from deepform_dagster.schema.doubts import doubt_columns, doubts_in
from deepform_dagster.schema.fields import FIELDS_OF_KIND
from deepform_dagster.schema.kinds import KINDS, Section
from deepform_dagster.schema.table import Row

views = Blueprint("documents", __name__)


@views.get("/files/<sha256:sha256>/<int:first_page>")
def show(sha256: str, first_page: int) -> str:
    filing = desk().filing(sha256)
    return _render(filing, filing.document_at(first_page), Submission())


@views.post("/files/<sha256:sha256>/<int:first_page>")
def save(sha256: str, first_page: int) -> ResponseReturnValue:
    """Saves the fields that were edited. With `accept`, also confirms the rest and moves on."""
    is_accepted = "accept" in request.form
    with desk().saving:
        filing = _stored(sha256)
        document = filing.document_at(first_page)
        vouched = filing.file.review.vouched(section_of(document))
        sent = check_form(request.form, document, vouched, own_pages(document))
        if sent.faults or sent.clashes:
            return _render(filing, document, sent), 409 if sent.clashes else 400
        with desk().changes() as changes:
            record = changes.accept if is_accepted else changes.set_values
            record(filing.file, filing.file_id, document, sent.fixes)
    said = [_said(name, fix) for name, fix in sent.fixes.items()]
    if changes.rows:
        say_saved(" ".join([*said, *[f"Accepted {filing.file_id}."] * is_accepted]), changes.rows)
    place = {"sha256": sha256, "first_page": first_page, **trail()}
    if request.form.get("then", "").startswith(request.host_url):
        return redirect(request.form["then"], 303)
    if is_accepted and "stake" in place:
        return redirect(url_for("queue.step", way="next", **place), 303)
    return redirect(url_for(".show", field=request.form.get("active") or None, **place), 303)


@views.get("/files/<sha256:sha256>/<int:first_page>/split")
def split(sha256: str, first_page: int) -> str:
    filing = _stored(sha256)
    return render_template(
        "split.html",
        filing=filing,
        document=filing.document_at(first_page),
        pages=desk().pages(sha256),
        kinds=KINDS,
        shown=_split_of(filing),
    )


@views.post("/files/<sha256:sha256>/<int:first_page>/split")
def save_split(sha256: str, first_page: int) -> ResponseReturnValue:
    place = {"sha256": sha256, "first_page": first_page, **trail()}
    with desk().saving:
        filing, pages = _stored(sha256), desk().pages(sha256)
        starts = [p.number for p in pages if p.number == 1 or f"start.{p.number}" in request.form]
        sections = [
            Section(first, end - 1, request.form[f"kind.{first}"])
            for first, end in zip(starts, [*starts[1:], len(pages) + 1], strict=True)
        ]
        if any(section.kind not in KINDS for section in sections):
            raise DeepformError(f"a document's kind is one of {', '.join(KINDS)}")
        if request.form["shown"] != _split_of(filing):
            flash("The split changed while you were looking. This is how it stands.", "error")
            return redirect(url_for(".split", **place), 303)
        if sections_as_text(sections) != _split_of(filing):
            extracted = desk().extract(desk().pdf(sha256), pages, sections)
            with desk().changes() as changes:
                changes.split(filing.file, filing.file_id, extracted)
            say_saved("Saved. The fields were read again from the new pages.", changes.rows)
    return redirect(url_for(".show", **place), 303)


@views.post("/drop")
def drop() -> ResponseReturnValue:
    upload = request.files["pdf"]
    sha256 = desk().drop(upload.filename or "the file", upload.read())
    main = next(row for row in desk().filing(sha256).file.documents if row["is_main"])
    return redirect(url_for(".show", sha256=sha256, first_page=main["first_page"]), 303)


def own_pages(document: Row) -> list[Page]:
    return desk().pages(document["sha256"])[document["first_page"] - 1 : document["last_page"]]


def _stored(sha256: str) -> FileUnderReview:
    filing = desk().filing(sha256)
    if filing.is_dropped:
        abort(400, "A dropped file is not in the lake, so it cannot be corrected.")
    return filing


def _split_of(filing: FileUnderReview) -> str:
    return sections_as_text(list(map(section_of, filing.file.documents)))


def _said(name: str, fix: Fix) -> str:
    """Says what was saved. A value that is not on the pages may be a slip of the keys."""
    text = as_typed(fix.value) or "not printed"
    if fix.action == "confirm":
        return f"Confirmed that {FIELD_NAMES[name]} is {text}."
    remark = ", which was not found on its pages" if fix.value is not None and not fix.page else ""
    return f"{FIELD_NAMES[name]} is now {text}{remark}."


def _render(filing: FileUnderReview, document: Row, sent: Submission) -> str:
    sha256, index = filing.file.sha256, desk().index
    if document["lines_add_up"] is None:
        reread_lines(document, desk().pages(sha256))
    listed = index.rows(
        "FROM documents WHERE sha256 = ? AND file_id = ? AND first_page = ?",
        *(sha256, filing.file_id, document["first_page"]),
    )
    vouched = filing.file.review.vouched(section_of(document))
    is_accepted = filing.file.review.is_accepted(section_of(document))
    doubts = doubts_in(document["doubts"])
    if listed and not is_accepted:  # only a count of the whole lake can raise this doubt
        doubts += [each for each in doubts_in(listed[0]["doubts"]) if each.code == "overwritten"]
    shown = {*FIELDS_OF_KIND[document["kind"]], *sent.edits, *sent.clashes}
    doubted = [doubt.field for doubt in doubts]
    fields = [
        _field(document, name, vouched.get(name), sent, name in doubted)
        for name in FIELD_NAMES
        if name in shown or document[name] is not None
    ]
    names = [field["name"] for field in fields]
    refused = [name for name in names if name in sent.faults] + [*sent.clashes]
    wanted = [*refused, request.args.get("field"), *(name for name in names if name in doubted)]
    return render_template(
        "document.html",
        filing=filing,
        document=document | doubt_columns(doubts),
        listed=listed[0] if listed else None,
        is_uncounted=len(rows_where(index.uncounted(), "sha256", [sha256])) > 0,
        is_accepted=is_accepted,
        fields=fields,
        active=next((name for name in wanted if name in names), names[0]),
        is_split_doubted=any(each.code in ("uncertain_kind", "uncertain_pages") for each in doubts),
        sent=sent,
        shown=sections_as_text([section_of(document)]),
        pages=own_pages(document),
        changes=changes_in(rows_where(index.record(), "sha256", [sha256])),
    )


def _field(document: Row, name: str, entry: Row | None, sent: Submission, is_doubted: bool) -> Row:
    confidence, box = document[f"{name}_confidence"], document[f"{name}_box"]
    text, place = sent.edits.get(name, (as_typed(document[name]), ""))
    by_model = "unsure" if is_doubted or (confidence or 0) < SURE_OF_VALUE else "sure"
    return {
        "name": name,
        "is_wording": is_wording(name),
        "text": text,
        "problems": [each[name] for each in (sent.faults, sent.clashes) if name in each],
        "place": place,
        "confidence": confidence,
        "state": ("correct" if entry["action"] == "correct" else "accept") if entry else by_model,
        "entry": entry,
        "page": document[f"{name}_page"],
        "box": box and Box.parse(box),
    }
