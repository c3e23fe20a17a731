"""A BiLSTM over each token's word, characters and geometry, under a CRF of BIO tags."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from deepform_dagster.models.interface import Floats, Settings
from deepform_dagster.workshop.labels.tokens import with_digits_alike
from deepform_dagster.workshop.neural.crf import crf_loss, marginals, viterbi
from deepform_dagster.workshop.neural.entities import Tags
from deepform_dagster.workshop.neural.keras_tagger import KERAS_DEFAULTS, KerasTagger
from deepform_dagster.workshop.neural.network import Tensor, tensorflow
from deepform_dagster.workshop.neural.passage import Passage
from deepform_dagster.workshop.neural.windows import Arrays, Batch

WORD_BYTES = 10
_TRANSITIONS = "transitions.npy"


class BiLstmCrf(KerasTagger):
    DEFAULTS: ClassVar[Settings] = KERAS_DEFAULTS | {
        "window": 48,
        "units": 96,
        "dropout": 0.2,
        "steps": 1500,
        "batch_size": 32,
        "learning_rate": 0.006,
    }
    transitions: Floats

    def _encode(self, passage: Passage) -> Arrays:
        spellings = [with_digits_alike(word).encode(errors="replace") for word in passage.words]
        characters = np.array(spellings, f"S{WORD_BYTES}").view(np.uint8).reshape(-1, WORD_BYTES)
        return super()._encode(passage) | {"characters": characters}

    def _build(self) -> Any:
        _, keras = tensorflow()
        layers, size = keras.layers, self.settings["window"]
        inputs, tokens = self._token_vectors()
        inputs["characters"] = keras.Input((size, WORD_BYTES), dtype="uint8", name="characters")
        letters = layers.Embedding(256, 8)(inputs["characters"])
        trigrams = layers.Conv2D(32, (1, 3), activation="relu")(letters)
        spelling = layers.Reshape((size, -1))(layers.MaxPool2D((1, WORD_BYTES - 2))(trigrams))
        hidden = layers.Concatenate()([tokens, spelling])
        hidden = layers.Dense(self.settings["units"], activation="relu")(hidden)
        hidden = layers.Dropout(self.settings["dropout"])(hidden)
        lstm = layers.LSTM(self.settings["units"], return_sequences=True)
        hidden = layers.Concatenate()([layers.Bidirectional(lstm)(hidden), hidden])
        return keras.Model(inputs, layers.Dense(self.tag_count)(hidden))

    def _learn(self, batches: Iterator[Batch]) -> list[float]:
        tf, keras = tensorflow()
        transitions = keras.Variable(np.zeros((self.tag_count, self.tag_count), np.float32))

        def loss(_: object, allowed: Tensor, logits: Tensor) -> Tensor:
            return tf.reduce_mean(crf_loss(allowed, logits, transitions)) / self.settings["window"]

        curve = self.network.fit(self._forgetful(batches), loss, self.settings, [transitions])
        self.transitions = transitions.numpy().astype(float)
        return curve

    def _tag_chances(self, logits: Floats) -> Floats:
        return marginals(logits, self.transitions)

    def _best_tags(self, logits: Floats) -> Tags:
        return viterbi(logits, self.transitions)

    def _save_weights(self, folder: Path) -> None:
        super()._save_weights(folder)
        np.save(folder / _TRANSITIONS, self.transitions)

    def _load_weights(self, folder: Path) -> None:
        super()._load_weights(folder)
        self.transitions = np.load(folder / _TRANSITIONS)
