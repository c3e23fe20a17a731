"""Deepform's network: dense layers see a window of tokens at once, and classify each of them."""

from collections.abc import Iterator
from typing import Any, ClassVar

from deepform_dagster.models.interface import Settings
from deepform_dagster.workshop.neural.keras_tagger import KERAS_DEFAULTS, KerasTagger
from deepform_dagster.workshop.neural.network import Tensor, allowed_loss, tensorflow
from deepform_dagster.workshop.neural.windows import Batch


class Window(KerasTagger):
    DEFAULTS: ClassVar[Settings] = KERAS_DEFAULTS | {
        "window": 25,
        "embedding": 16,
        "units": 256,
        "dropout": 0.1,
        "steps": 2500,
        "batch_size": 128,
        "learning_rate": 0.002,
    }
    OVERLAP = 12

    def _build(self) -> Any:
        _, keras = tensorflow()
        layers, size = keras.layers, self.settings["window"]
        inputs, tokens = self._token_vectors()
        hidden = layers.Flatten()(tokens)
        for _ in range(2):
            hidden = layers.Dense(self.settings["units"], activation="silu")(hidden)
            hidden = layers.Dropout(self.settings["dropout"])(hidden)
        logits = layers.Dense(size * self.tag_count)(hidden)
        return keras.Model(inputs, layers.Reshape((size, self.tag_count))(logits))

    def _learn(self, batches: Iterator[Batch]) -> list[float]:
        tf, _ = tensorflow()

        def loss(_: object, allowed: Tensor, logits: Tensor) -> Tensor:
            return tf.reduce_mean(allowed_loss(allowed, logits))

        return self.network.fit(self._forgetful(batches), loss, self.settings)
