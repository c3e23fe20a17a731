"""From labeled files to labeled tokens and a registered model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import Lake
from deepform_dagster.models.interface import Settings
from deepform_dagster.models.model import load_model
from deepform_dagster.pipeline import corrections, reading, settings
from deepform_dagster.pipeline.labels import (
    commonest_error,
    iter_examples,
    labels_by_hash,
    manifest_names,
)
from deepform_dagster.pipeline.stage import BATCH_BYTES, Progress, gathered, no_progress
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.labels import LABELED_TOKENS, TOKEN_VOCABULARY
from deepform_dagster.workers import Failure, map_files
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.labels.tokens import Vocabulary, build_vocabulary, label_tokens
from deepform_dagster.workshop.promotion import Contest, challenge
from deepform_dagster.workshop.recipe import train_model
from deepform_dagster.workshop.teaching import teach

if TYPE_CHECKING:
    from deepform_dagster.pipeline.registry import Registry, Version


def update_vocabulary(lake: Lake) -> pa.Table:
    sha256s = list(labels_by_hash(lake, manifest_names(lake)))
    rows = build_vocabulary(pages for _, pages in reading.iter_pages(lake, sha256s)).to_table()
    lake.table(TOKEN_VOCABULARY).replace(rows)
    return rows


def update_labeled_tokens(lake: Lake, name: str, progress: Progress = no_progress) -> Counter[str]:
    """Labels a manifest's tokens, and counts its files, tokens, values and values found."""
    labels = labels_by_hash(lake, [name])
    label = partial(
        label_tokens, vocabulary=Vocabulary.from_table(lake.table(TOKEN_VOCABULARY).read())
    )
    counts = Counter(files=0, tokens=0, values=0, values_found=0)

    def labeled() -> Iterator[pa.Table]:
        yield LABELED_TOKENS.arrow.empty_table()
        for example, rows in map_files(label, iter_examples(lake, labels), jobs=settings.jobs()):
            if isinstance(rows, Failure):
                raise DeepformError(f"cannot label {example.label.file_id}: {rows.cause}")
            printed = {field for field, value in example.label.values.items() if value is not None}
            found = printed & set(pc.unique(rows["label"]).to_pylist())
            counts.update(files=1, tokens=len(rows), values=len(printed), values_found=len(found))
            progress("Labelling tokens", counts["files"], len(labels))
            yield rows

    lake.table(LABELED_TOKENS, partition=name).replace(gathered(labeled(), BATCH_BYTES))
    return counts


def training_examples(lake: Lake, names: Sequence[str] = ()) -> list[Example]:
    """Loads the corrected files and those of these manifests, or of all. Corrections win."""
    known = manifest_names(lake)
    if unknown := [name for name in names if name not in known]:
        raise DeepformError(f"no manifest is known as {unknown[0]!r}")
    labels = labels_by_hash(lake, names or known, first=corrections.labels(lake))
    examples = [*iter_examples(lake, labels), *corrections.later_examples(lake)]
    for name in names or known:
        _add_token_scores(lake, name, examples)
    return sorted(examples, key=lambda e: (e.label.file_id, e.sha256))


def _add_token_scores(lake: Lake, name: str, examples: list[Example]) -> None:
    """Gives the examples this manifest's `labeled_tokens`, unless their files were read anew."""
    by_hash = {example.sha256: example for example in reversed(examples)}
    files = {
        label.file_id: (sha256, label) for sha256, label in labels_by_hash(lake, [name]).items()
    }
    tokens = lake.table(LABELED_TOKENS, partition=name).read(columns=["file_id", "token", *FIELDS])
    start = 0
    for run in pc.value_counts(tokens["file_id"]).to_pylist():
        rows, start = tokens.slice(start, run["counts"]), start + run["counts"]
        sha256, label = files.get(run["values"], ("", None))
        if not (label and (example := by_hash.get(sha256))):
            continue
        if rows["token"].to_pylist() == [word for page in example.pages for word in page.words]:
            for field, value in label.values.items():
                if value is not None and not rows[field].null_count:
                    example.scores[value] = rows[field].to_numpy().astype(np.float32)


def train(
    lake: Lake, registry: "Registry", name: str, changes: Settings, manifests: Sequence[str] = ()
) -> tuple["Version", Contest]:
    """Teaches the champion or, given a kind of model or settings, trains a new one from nothing."""
    incumbent = registry.champion()
    champion = load_model(registry.folder(incumbent))
    examples = training_examples(lake, manifests)
    if not examples:
        cause = commonest_error(lake, manifests or manifest_names(lake))
        why = f"no labeled file could be read: {cause}" if cause else "the lake has no labels"
        raise DeepformError(f"there is nothing to train on: {why}")
    if name or changes:
        recipe = changes if name else {**champion.settings, **changes}
        terms = lake.table(TOKEN_VOCABULARY).read()  # empty where there are only corrections
        vocabulary = Vocabulary.from_table(terms) if len(terms) else None
        trained = train_model(examples, name or champion.name, recipe, vocabulary)
    else:
        trained = teach(champion, examples)
    contest = challenge(champion, trained, examples)
    if contest.is_won and registry.champion() != incumbent:
        contest = Contest(trained, False, "The champion changed while it was trained.")
    version = registry.register(trained)
    registry.note(version, contest.reason)
    if contest.is_won:
        registry.set_champion(version)
    return version, contest
