"""What the token models have in common. Each tags any passage, and so can score candidates."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.interface import Floats, Settings
from deepform_dagster.workshop.labels.tokens import Vocabulary
from deepform_dagster.workshop.lesson import Lesson
from deepform_dagster.workshop.neural.decoding import candidate_scores
from deepform_dagster.workshop.neural.entities import Entity, Tags, entities_of
from deepform_dagster.workshop.neural.passage import FEATURE_GROUPS, Passage, passage_of
from deepform_dagster.workshop.neural.settings import (
    SCORER_DEFAULTS,
    check_settings,
    read_card,
    write_card,
)
from deepform_dagster.workshop.neural.tagged import Tagged, labels_in, tag_document
from deepform_dagster.workshop.neural.windows import (
    Arrays,
    Batch,
    averaged_windows,
    training_windows,
)
from deepform_dagster.workshop.targets import main_candidates

TAGGER_DEFAULTS: Settings = {
    **dict.fromkeys((*FEATURE_GROUPS, "use_neighbours"), True),
    "labelled_share": 0.6,  # of the training windows, which are placed around a label
    "generated_weight": 0.15,
    **SCORER_DEFAULTS,
}


class Tagger(ABC):
    DEFAULTS: ClassVar[Settings]
    OVERLAP: ClassVar[int] = 2  # windows that hold each token at prediction

    def __init__(self, labels: list[str], settings: Settings) -> None:
        self.labels = labels
        self.settings = {name: settings[name] for name in self.DEFAULTS}
        self.tag_count = 2 * len(labels) + 1

    @classmethod
    def train(cls, lesson: Lesson) -> Self:
        weighted = (lesson.examples, 1.0), (lesson.generated, lesson.settings["generated_weight"])
        corpus = [
            tag_document(example, main_candidates(example), weight)
            for examples, weight in weighted
            for example in examples
            if weight > 0
        ]
        tagger, lesson.curves["loss"] = cls.fit(corpus, lesson.settings, lesson.vocabulary)
        return tagger

    @classmethod
    def fit(
        cls, corpus: list[Tagged], settings: Settings, vocabulary: Vocabulary | None = None
    ) -> tuple[Self, list[float]]:
        """Gives the tagger and its learning curve. With no vocabulary it makes its own."""
        check_settings(cls.DEFAULTS, settings)
        tagger = cls(labels_in(corpus), settings)
        tagger._prepare(corpus, vocabulary)
        encoded = [tagger._inputs(tagged.passage) for tagged in corpus]
        return tagger, tagger._learn(training_windows(corpus, encoded, tagger.labels, settings))

    @classmethod
    def load(cls, folder: Path) -> Self:
        tagger = cls(**read_card(folder))
        tagger._load_weights(folder)
        return tagger

    def save(self, folder: Path) -> None:
        write_card(folder, labels=self.labels, settings=self.settings)
        self._save_weights(folder)

    def score(self, found: Candidates) -> dict[str, Floats]:
        if not found.by_type:
            return {}
        passage = passage_of(found)
        chances = self._tag_chances(self._logits(passage))
        return candidate_scores(found, passage, self.labels, chances[:, 1::2] + chances[:, 2::2])

    def entities(self, passage: Passage) -> list[Entity]:
        if not passage.words:
            return []
        return entities_of(self._best_tags(self._logits(passage)), self.labels)

    def _inputs(self, passage: Passage) -> Arrays:
        features = passage.features.copy()
        for switch, columns in FEATURE_GROUPS.items():
            features[:, columns] *= self.settings[switch]
        arrays = self._encode(passage)
        arrays["context"] *= self.settings["use_neighbours"]
        return arrays | {"features": features}

    def _logits(self, passage: Passage) -> Floats:
        size = self.settings["window"]
        stride = max(size // self.OVERLAP, 1)
        return averaged_windows(self._predict, self._inputs(passage), size, stride)

    def _tag_chances(self, logits: Floats) -> Floats:
        return np.asarray(softmax(logits, axis=1))

    def _best_tags(self, logits: Floats) -> Tags:
        return np.asarray(logits.argmax(axis=1))

    @abstractmethod
    def _prepare(self, corpus: list[Tagged], vocabulary: Vocabulary | None) -> None:
        """Sets up what `_encode` needs."""

    @abstractmethod
    def _encode(self, passage: Passage) -> Arrays:
        """The ids of each token, and of its neighbors under `context`. 0 is padding."""

    @abstractmethod
    def _learn(self, batches: Iterator[Batch]) -> list[float]: ...

    @abstractmethod
    def _predict(self, windows: Arrays) -> NDArray[Any]:
        """Logits, window by token by tag."""

    @abstractmethod
    def _save_weights(self, folder: Path) -> None: ...

    @abstractmethod
    def _load_weights(self, folder: Path) -> None: ...
