"""Reads doccano's sequence-labeling exports, in each of the shapes that its versions write."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from deepform_dagster.errors import DeepformError
from deepform_dagster.tables.read import read_json_records

_TEXT_KEYS = ("text", "data")
_SPAN_KEYS = ("entities", "annotations", "labels", "label")
_BOOKKEEPING_KEYS = ("meta", "metadata", "relations", "Comments", "annotation_approver")


class Span(NamedTuple):
    start: int  # `text[start:end]`, which neither starts nor ends in white space
    end: int
    label: str


@dataclass(frozen=True)
class AnnotatedText:
    text: str
    spans: list[Span]  # in order, without repeats; they may overlap where annotators disagree
    meta: dict[str, Any]  # the row's other keys, such as `id`, with those under its `meta`


def read_doccano(path: Path) -> list[AnnotatedText]:
    texts = []
    for number, record in enumerate(read_json_records(path), start=1):
        try:
            texts.append(_annotated(record))
        except ValueError as error:
            raise DeepformError(f"Cannot read row {number} of {path}: {error}") from error
    if not texts:
        raise DeepformError(f"{path} is empty")
    return texts


def _annotated(record: dict[str, Any]) -> AnnotatedText:
    text = next((record[key] for key in _TEXT_KEYS if isinstance(record.get(key), str)), None)
    if text is None:
        raise ValueError("it has no `text` or `data`, so it is not a doccano export")
    lists = [record[key] or [] for key in _SPAN_KEYS if key in record]
    if not lists or not all(isinstance(entries, list) for entries in lists):
        raise ValueError(f"it has no list of spans under {', '.join(_SPAN_KEYS)}")
    spans = {_span(entry, text) for entries in lists for entry in entries}
    used = (*_TEXT_KEYS, *_SPAN_KEYS, *_BOOKKEEPING_KEYS)
    meta = {key: value for key, value in record.items() if key not in used}
    for key in ("meta", "metadata"):
        if isinstance(record.get(key), dict):
            meta |= record[key]
    return AnnotatedText(
        text, _joined((span for span in spans if span.start < span.end), text), meta
    )


def _span(entry: object, text: str) -> Span:
    match entry:
        case [int(start), int(end), str() | int() as label] | {
            "start_offset": int(start),
            "end_offset": int(end),
            "label": str() | int() as label,
        } if 0 <= start <= end <= len(text):
            covered = text[start:end]
            start += len(covered) - len(covered.lstrip())
            return Span(start, start + len(covered.strip()), str(label))
    raise ValueError(f"{json.dumps(entry)[:100]} is not a start, end and label within its text")


def _joined(spans: Iterable[Span], text: str) -> list[Span]:
    """Drops `B-` and `I-`, joining each `I-` span to a like one just before it."""
    joined: list[Span] = []
    for start, end, tag in sorted(spans):
        label = tag[2:] if tag.startswith(("B-", "I-")) else tag
        last = joined[-1] if joined else None
        if (
            tag.startswith("I-")
            and last
            and last.label == label
            and not text[last.end : start].strip()
        ):
            joined[-1] = Span(last.start, max(last.end, end), label)
        elif tag != "O":
            joined.append(Span(start, end, label))
    return sorted(set(joined))
