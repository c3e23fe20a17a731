"""The part of a tagger that learns its own word embeddings, in Keras."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.workshop.labels.tokens import Vocabulary
from deepform_dagster.workshop.neural.network import Network, Tensor, tensorflow
from deepform_dagster.workshop.neural.passage import CONTEXT_WORDS, FEATURE_COUNT, Passage
from deepform_dagster.workshop.neural.tagged import Tagged
from deepform_dagster.workshop.neural.tagger import TAGGER_DEFAULTS, Tagger
from deepform_dagster.workshop.neural.windows import Arrays, Batch
from deepform_dagster.workshop.neural.word_ids import WordIds

KERAS_DEFAULTS = {
    **TAGGER_DEFAULTS,
    "use_words": True,
    "vocabulary_size": 2000,
    "embedding": 32,
    "word_dropout": 0.08,
}
_CONTEXT_EMBEDDING = 12


class KerasTagger(Tagger):
    words: WordIds

    @cached_property
    def network(self) -> Network:
        return Network(self._build)

    @abstractmethod
    def _build(self) -> Any: ...

    def _token_vectors(self) -> tuple[dict[str, Tensor], Tensor]:
        """The Keras inputs, and what they make of each token."""
        _, keras = tensorflow()
        layers, size = keras.layers, self.settings["window"]
        inputs = {
            "words": keras.Input((size,), dtype="int32", name="words"),
            "context": keras.Input((size, CONTEXT_WORDS), dtype="int32", name="context"),
            "features": keras.Input((size, FEATURE_COUNT), name="features"),
        }
        # As large as the other inputs from the start; Keras's default is a twentieth of that.
        scale = {"embeddings_initializer": keras.initializers.RandomNormal(stddev=0.2)}
        words = layers.Embedding(self.words.count, self.settings["embedding"], **scale)
        context = layers.Embedding(self.words.count, _CONTEXT_EMBEDDING, **scale)
        beside = layers.Reshape((size, -1))(context(inputs["context"]))
        return inputs, layers.Concatenate()([words(inputs["words"]), beside, inputs["features"]])

    def _forgetful(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        rng, share = np.random.default_rng(self.settings["seed"]), self.settings["word_dropout"]
        for inputs, allowed in batches:
            for name in ("words", "context"):
                inputs[name] = self.words.forget(inputs[name], share, rng)
            yield inputs, allowed

    def _prepare(self, corpus: list[Tagged], vocabulary: Vocabulary | None) -> None:
        texts = (tagged.passage.words for tagged in corpus)
        self.words = WordIds.learn(vocabulary, texts, self.settings["vocabulary_size"])

    def _encode(self, passage: Passage) -> Arrays:
        context = self.words.of([word for words in passage.contexts for word in words])
        return {
            "words": self.words.of(passage.words) * self.settings["use_words"],
            "context": context.reshape(-1, CONTEXT_WORDS),
        }

    def _predict(self, windows: Arrays) -> NDArray[Any]:
        return self.network.predict(windows)

    def _save_weights(self, folder: Path) -> None:
        self.words.save(folder)
        self.network.save(folder)

    def _load_weights(self, folder: Path) -> None:
        self.words = WordIds.load(folder)
        self.network.load(folder)
