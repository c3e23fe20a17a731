"""The two taggers on any doccano export, with that export's own labels."""

import json
import zlib
from bisect import bisect_left, bisect_right
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.architectures import architecture
from deepform_dagster.models.interface import Settings
from deepform_dagster.workshop.labels.doccano import AnnotatedText, Span
from deepform_dagster.workshop.labels.label import FOLDS
from deepform_dagster.workshop.neural.entities import Entity, Scores, entity_scores
from deepform_dagster.workshop.neural.passage import passage_of_text
from deepform_dagster.workshop.neural.tagged import Tagged
from deepform_dagster.workshop.neural.tagger import Tagger
from deepform_dagster.workshop.recipe import settings_of

TAGGERS = ("bilstm-crf", "bert")
FORMAT_VERSION = 1
CARD = "tagger.json"


class TrainedTagger(NamedTuple):
    tagger: Tagger
    curve: list[float]
    scores: dict[str, Scores]  # by label; empty without test texts


def tagger_settings(name: str, changes: Settings) -> dict[str, Any]:
    own = _tagger_class(name).DEFAULTS
    if unknown := [key for key in changes if key not in own]:
        raise DeepformError(f"{name} has no setting {unknown[0]!r}; choose from {', '.join(own)}")
    return {key: value for key, value in settings_of(name, changes).items() if key in own}


def split_texts(texts: list[AnnotatedText]) -> tuple[list[AnnotatedText], list[AnnotatedText]]:
    """Splits off a fifth of the texts for testing. Copies of a text stay on one side."""
    distinct = {each.text for each in texts}
    shuffled = sorted(distinct, key=lambda text: (zlib.crc32(text.encode(errors="replace")), text))
    tested = set(shuffled[: len(shuffled) // FOLDS])
    return [t for t in texts if t.text not in tested], [t for t in texts if t.text in tested]


def train_tagger(
    name: str, settings: Settings, training: list[AnnotatedText], test: list[AnnotatedText]
) -> TrainedTagger:
    seen = {each.text for each in training}
    if any(each.text in seen for each in test):
        raise DeepformError("a test text is also among the training texts: take it out of one")
    tagger, curve = _tagger_class(name).fit(list(map(tagged_text, training)), settings)
    results = [(each.entities, tagger.entities(each.passage)) for each in map(tagged_text, test)]
    return TrainedTagger(tagger, curve, entity_scores(results) if results else {})


def tagged_text(annotated: AnnotatedText) -> Tagged:
    """Tags each token that a span touches. Of spans that overlap, the outer one stands."""
    passage, offsets = passage_of_text(annotated.text)
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    entities: list[Entity] = []
    for start, end, label in sorted(annotated.spans, key=lambda span: (span.start, -span.end)):
        entity = Entity(bisect_right(ends, start), bisect_left(starts, end), label)
        if entity.start >= (entities[-1].end if entities else 0):
            entities.append(entity)
    return Tagged(passage, entities)


def find_spans(tagger: Tagger, text: str) -> list[Span]:
    passage, offsets = passage_of_text(text)
    found = tagger.entities(passage)
    return [Span(offsets[start][0], offsets[end - 1][1], label) for start, end, label in found]


def save_tagger(name: str, tagger: Tagger, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tagger.save(folder)
    (folder / CARD).write_text(json.dumps({"format_version": FORMAT_VERSION, "name": name}))


def load_tagger(folder: Path) -> Tagger:
    if not (folder / CARD).is_file():
        raise DeepformError(f"{folder} holds no tagger: {CARD} is missing")
    card = json.loads((folder / CARD).read_text())
    if card["format_version"] > FORMAT_VERSION:
        raise DeepformError(f"the tagger in {folder} has a newer format: upgrade Deepform")
    return _tagger_class(card["name"]).load(folder)


def _tagger_class(name: str) -> type[Tagger]:
    if name not in TAGGERS:
        raise DeepformError(f"there is no tagger {name!r}; choose from {', '.join(TAGGERS)}")
    found: type[Tagger] = resolve_name(architecture(name).scorer)
    return found
