"""Passages with their labels: what the token models and the segmenter learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.candidates import Candidates
from deepform_dagster.schema.fields import TYPE_OF_FIELD
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.neural.entities import Entity, Tags, bio_tags
from deepform_dagster.workshop.neural.passage import Passage, passage_of
from deepform_dagster.workshop.targets import right_candidates


@dataclass(frozen=True)
class Tagged:
    passage: Passage
    entities: list[Entity]  # they overlap where one printed value is two fields
    # For each field that the label leaves unknown, the tokens that might be it.
    undecided: dict[str, list[int]] = field(default_factory=dict)
    weight: float = 1.0

    def draw_tags(self, labels: Sequence[str], rng: np.random.Generator) -> Tags:
        """Gives each token one tag. Entities that overlap take turns at random."""
        shuffled = [self.entities[index] for index in rng.permutation(len(self.entities))]
        return bio_tags(shuffled, labels, len(self.passage.words))

    def undecided_mask(self, labels: Sequence[str]) -> NDArray[np.bool_]:
        """Marks, token by label, where the label leaves the answer unknown."""
        mask = np.zeros((len(self.passage.words), len(labels)), bool)
        for number, label in enumerate(labels):
            mask[self.undecided.get(label, []), number] = True
        return mask


def tag_document(example: Example, found: Candidates, weight: float = 1.0) -> Tagged:
    """Marks the tokens of the right candidates, so that training and decoding agree."""
    passage = passage_of(found)
    entities, undecided = set(), {}
    for name, value_type in TYPE_OF_FIELD.items():
        runs = [passage.tokens_of[candidate] for candidate in found.by_type.get(value_type, [])]
        is_known = name in example.label.values
        is_right = right_candidates(example, found, name) if is_known else None
        if is_right is None:
            undecided[name] = [token for run in runs for token in run]
            continue
        for index in np.flatnonzero(is_right):
            # Other cells may lie between the lines of a wrapped name.
            lines = np.split(runs[index], np.flatnonzero(np.diff(runs[index]) != 1) + 1)
            entities |= {Entity(int(line[0]), int(line[-1]) + 1, name) for line in lines}
    return Tagged(passage, sorted(entities), undecided, weight)


def labels_in(corpus: list[Tagged]) -> list[str]:
    if labels := sorted({entity.label for tagged in corpus for entity in tagged.entities}):
        return labels
    raise DeepformError("there is nothing to learn: no labeled value was found in the text")
