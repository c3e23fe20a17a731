"""A pretrained BERT-family encoder, fine-tuned to tag tokens."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.interface import Settings
from deepform_dagster.workshop.labels.tokens import Vocabulary, with_digits_alike
from deepform_dagster.workshop.neural.passage import CONTEXT_WORDS, Passage
from deepform_dagster.workshop.neural.pretrained import pretrained
from deepform_dagster.workshop.neural.tagged import Tagged
from deepform_dagster.workshop.neural.tagger import TAGGER_DEFAULTS, Tagger
from deepform_dagster.workshop.neural.windows import Arrays, Batch

if TYPE_CHECKING:
    from deepform_dagster.workshop.neural.bert_network import BertNetwork

WORD_PIECES = 3  # that are read of a word; enough to tell a date from an amount
_ENCODER = "encoder"


class Bert(Tagger):
    DEFAULTS: ClassVar[Settings] = {
        **TAGGER_DEFAULTS,
        "encoder": "sentence-transformers/all-MiniLM-L6-v2",
        "window": 48,
        "steps": 1000,
        "batch_size": 8,
        "learning_rate": 0.0003,
    }
    _folder: Path | None = None  # of the fine-tuned weights, once loaded

    @cached_property
    def _source(self) -> str:
        return str(self._folder / _ENCODER if self._folder else self.settings["encoder"])

    @cached_property
    def _tokenizer(self) -> Any:
        return pretrained("AutoTokenizer", self._source)

    @cached_property
    def _network(self) -> "BertNetwork":
        tokenizer = self._tokenizer  # first, since it says so if the extra is missing
        from deepform_dagster.workshop.neural.bert_network import BertNetwork

        encoder = pretrained("AutoModel", self._source, dtype="float32")
        network = BertNetwork(encoder, tokenizer, self.tag_count, self.settings["seed"])
        if self._folder:
            network.load_additions(self._folder)
        return network

    def _prepare(self, corpus: list[Tagged], vocabulary: Vocabulary | None) -> None:
        tokenizer = self._tokenizer
        if tokenizer.cls_token_id is None or tokenizer.sep_token_id is None:
            raise DeepformError(f"{self._source} is not a BERT-family encoder")
        # RoBERTa spends two positions on padding, beside the two special tokens.
        most = (self._network.encoder.config.max_position_embeddings - 4) // WORD_PIECES
        if self.settings["window"] > most:
            raise DeepformError(f"the setting window can be at most {most} with {self._source}")

    def _encode(self, passage: Passage) -> Arrays:
        pieces = [_pieces(self._tokenizer, word) for word in passage.words]
        context = [_pieces(self._tokenizer, word)[0] for near in passage.contexts for word in near]
        return {
            "pieces": np.array(pieces, np.int32).reshape(-1, WORD_PIECES),
            "context": np.array(context, np.int32).reshape(-1, CONTEXT_WORDS),
        }

    def _learn(self, batches: Iterator[Batch]) -> list[float]:
        return self._network.fit(batches, self.settings)

    def _predict(self, windows: Arrays) -> NDArray[Any]:
        return self._network.predict(windows)

    def _save_weights(self, folder: Path) -> None:
        self._tokenizer.save_pretrained(folder / _ENCODER)
        self._network.encoder.save_pretrained(folder / _ENCODER)
        self._network.save_additions(folder)

    def _load_weights(self, folder: Path) -> None:
        self._folder = folder


@lru_cache(maxsize=65536)
def _pieces(tokenizer: Any, word: str) -> tuple[int, ...]:
    """Splits words into padded piece ids, plus 1. A space marks the start of a word."""
    ids = tokenizer.encode(f" {with_digits_alike(word)}", add_special_tokens=False) if word else []
    return (*(number + 1 for number in ids), *[0] * WORD_PIECES)[:WORD_PIECES]
