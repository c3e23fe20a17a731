"""Adds doccano's annotations to the record of corrections."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import permutations
from pathlib import Path

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import corrections
from deepform_dagster.pipeline.corrections.changes import Changes, Fix
from deepform_dagster.pipeline.corrections.overlay import ReviewedFile, load_files
from deepform_dagster.pipeline.corrections.reviews import section_of
from deepform_dagster.pipeline.reading import iter_pages
from deepform_dagster.reading.page import Page
from deepform_dagster.review.doccano_export import marked_texts
from deepform_dagster.review.entry import (
    contradictions,
    is_wording,
    located,
    marked_value,
    typed_value,
)
from deepform_dagster.review.wording import as_typed
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.tables.read import read_json_records
from deepform_dagster.values import Value, comparable
from deepform_dagster.workshop.labels.doccano import AnnotatedText, read_doccano

_FIELD_OF_TAG = {comparable(name): name for name in FIELDS}


@dataclass
class Imported:
    documents: int = 0
    labels: int = 0
    corrections: int = 0
    skipped: list[str] = field(default_factory=list)  # each says what, and why


def import_annotations(lake: Lake, path: Path, reviewer: str, tags: Path | None) -> Imported:
    """Records every span as a training label, and one that a person changed as a correction."""
    names = _tag_names(tags) if tags else {}
    result = Imported()
    by_file: dict[str, dict[int, tuple[int, AnnotatedText]]] = defaultdict(dict)
    for number, text in enumerate(read_doccano(path), start=1):
        where = f"row {number} of {path}"
        text = _with_identity(_with_fields(text, names, where), where)
        # Doccano can give each annotator a row. Their spans are weighed together.
        rows, key = by_file[text.meta["sha256"]], text.meta["first_page"]
        earlier = rows[key][1].spans if key in rows and rows[key][1].text == text.text else []
        rows[key] = number, replace(text, spans=sorted({*earlier, *text.spans}))
    files = load_files(lake, corrections.table(lake).read(), by_file)
    if not files:
        raise DeepformError(f"none of the filings in {path} is in this lake")
    for sha256 in by_file.keys() - files.keys():
        result.skipped += [
            f"row {n}: its file is not in this lake" for n, _ in by_file[sha256].values()
        ]
    with Changes(lake, reviewer) as changes:
        for sha256, pages in iter_pages(lake, list(files)):
            for number, text in by_file[sha256].values():
                skipped = _import(changes, files[sha256], pages, text)
                result.skipped += [f"row {number}: {cause}" for cause in skipped]
    result.documents = len({row["change_id"] for row in changes.rows})
    result.labels = len(changes.rows)
    result.corrections = sum(row["action"] == "correct" for row in changes.rows)
    return result


def _tag_names(path: Path) -> dict[str, str]:
    records = read_json_records(path)
    if not all("id" in record and "text" in record for record in records):
        raise DeepformError(f"{path} is not doccano's list of labels, each with an id and a text")
    return {str(record["id"]): str(record["text"]) for record in records}


def _with_identity(text: AnnotatedText, where: str) -> AnnotatedText:
    try:
        pages = {name: int(str(text.meta[name])) for name in ("first_page", "last_page")}
        return replace(text, meta=text.meta | pages | {"sha256": str(text.meta["sha256"])})
    except (KeyError, ValueError) as error:
        raise DeepformError(
            f"{where} does not say which document it is: it lacks the sha256, first_page and "
            "last_page that `deepform doccano export` puts under `meta`"
        ) from error


def _with_fields(text: AnnotatedText, names: Mapping[str, str], where: str) -> AnnotatedText:
    spans = []
    for span in text.spans:
        tag = names.get(span.label, span.label)
        if tag.isdecimal():
            raise DeepformError(f"{where} has label number {tag}: name the numbers with --labels")
        if comparable(tag) not in _FIELD_OF_TAG:
            raise DeepformError(f"{where} has the label {tag!r}, not one of {', '.join(FIELDS)}")
        spans.append(span._replace(label=_FIELD_OF_TAG[comparable(tag)]))
    return replace(text, spans=spans)


def _import(
    changes: Changes, file: ReviewedFile, pages: list[Page], text: AnnotatedText
) -> list[str]:
    """Records one document's spans, and returns why any were skipped."""
    extent = text.meta["first_page"], text.meta["last_page"]
    document = next((row for row in file.documents if section_of(row)[:2] == extent), None)
    if document is None:
        return ["its file has been split differently since it was exported"]
    if not text.spans:  # not begun, or imported into doccano without its labels
        return ["it has no spans"]
    own = pages[document["first_page"] - 1 : document["last_page"]]
    exported, marked = _exported(text), marked_texts(text.text, text.spans)
    taught = file.review.taught(section_of(document))
    vouched = file.review.vouched(section_of(document))
    fixes: dict[str, Fix] = {}
    skipped = []
    for name in (name for name in FIELDS if name in marked or name in exported):
        words, was = exported.get(name, ([], ""))
        is_changed = marked.get(name) != words
        try:
            value = _value(name, marked.get(name, [])) if is_changed else typed_value(name, was)
        except DeepformError as error:
            skipped.append(str(error))
            continue
        who = vouched[name]["reviewer"] if name in vouched else changes.reviewer
        if not is_changed or as_typed(value) in (was, as_typed(document[name])):
            fixes |= {} if name in taught else {name: Fix(value, action="label")}
        elif who != changes.reviewer and as_typed(document[name]) != was:
            skipped.append(f"{who} has corrected {name} since it was exported")
        else:
            fixes[name] = located(name, value, own)
    values = document | {name: fix.value for name, fix in fixes.items()}
    for pair, cause in contradictions(values).items():
        if fixes.keys() & pair:
            fixes = {name: fix for name, fix in fixes.items() if name not in pair}
            skipped.append(cause)
    changes.set_values(file, str(text.meta.get("file_id", file.sha256)), document, fixes)
    return skipped


def _exported(text: AnnotatedText) -> dict[str, tuple[list[str], str]]:
    try:
        pairs = json.loads(text.meta.get("exported", "{}"))
        return {name: (list(words), str(value)) for name, (words, value) in pairs.items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise DeepformError(f"the `exported` of {text.meta.get('file_id')} is damaged") from error


def _value(name: str, texts: list[str]) -> Value | None:
    """Reads a field's value from its spans. It is None where every span was removed."""
    distinct = list({comparable(text): text for text in texts}.values())
    is_wrapped = not any(comparable(a) in comparable(b) for a, b in permutations(distinct, 2))
    if is_wording(name) and is_wrapped:  # with a span on each line
        texts = [" ".join(distinct)]
    values = {marked_value(name, text) for text in texts}
    if len(values) > 1:
        raise DeepformError(f"the spans of {name} disagree: {', '.join(sorted(set(texts)))}")
    return values.pop() if values else None
