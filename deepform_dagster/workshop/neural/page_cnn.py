"""A splitter that reads a page's text alone: embedding, convolution, pooling and dense layers."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.cells import Sheet, sheet_of
from deepform_dagster.models.interface import Floats, Settings
from deepform_dagster.models.page_features import is_blank
from deepform_dagster.schema.kinds import KINDS
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.lesson import Lesson
from deepform_dagster.workshop.neural.network import Network, Tensor, allowed_loss, tensorflow
from deepform_dagster.workshop.neural.settings import check_settings, read_card, write_card
from deepform_dagster.workshop.neural.windows import Batch
from deepform_dagster.workshop.neural.word_ids import WordIds

HEAD_WORDS, FOOT_WORDS = 160, 40
SAMPLINGS = ("natural", "over", "under")
_ONE = "<one>"  # other digits are all alike, but "Page 1 of" says that a document starts


class LabeledPage(NamedTuple):
    sheet: Sheet
    kind: str
    is_start: bool
    weight: float


class PageCnn:
    DEFAULTS: ClassVar[Settings] = {
        "vocabulary_size": 2000,
        "embedding": 32,
        "filters": 96,
        "dropout": 0.2,
        "word_dropout": 0.1,
        "fewest_pages": 0,  # a kind with fewer is dropped
        "sampling": "natural",
        "steps": 1200,
        "batch_size": 32,
        "cnn_learning_rate": 0.004,  # `learning_rate` is that of the ranker beside it
        "generated_weight": 0.4,
        "seed": 0,
    }

    def __init__(self, words: WordIds, kinds: list[str], settings: Settings) -> None:
        self.words, self.kinds = words, kinds
        self.settings = {name: settings[name] for name in self.DEFAULTS}
        self.network = Network(self._build)

    def classify(self, sheets: list[Sheet]) -> tuple[Floats, Floats]:
        logits = self.network.predict({"words": self._encode(sheets)}).astype(float)
        kinds = np.zeros((len(sheets), len(KINDS)))
        kinds[:, [KINDS.index(kind) for kind in self.kinds]] = softmax(logits[:, 1:], axis=1)
        return expit(logits[:, 0]), kinds

    @classmethod
    def train(cls, lesson: Lesson) -> Self:
        settings = lesson.settings
        check_settings(cls.DEFAULTS, settings)
        pages = _pages_of(lesson.examples, 1.0)
        if settings["generated_weight"]:
            pages += _pages_of(lesson.generated, settings["generated_weight"])
        rng = np.random.default_rng(settings["seed"])
        pages = resampled(pages, settings["fewest_pages"], settings["sampling"], rng)
        words = WordIds.learn(
            lesson.vocabulary, (_words(page.sheet) for page in pages), settings["vocabulary_size"]
        )
        splitter = cls(words, sorted({page.kind for page in pages}), settings)
        own = {**settings, "learning_rate": settings["cnn_learning_rate"]}
        lesson.curves["loss"] = splitter.network.fit(splitter._batches(pages, rng), _loss, own)
        if held_out := _pages_of(lesson.held_out, 1.0):
            splitter._report(held_out, lesson)
        return splitter

    @classmethod
    def load(cls, folder: Path) -> Self:
        splitter = cls(WordIds.load(folder), **read_card(folder))
        splitter.network.load(folder)
        return splitter

    def save(self, folder: Path) -> None:
        write_card(folder, kinds=self.kinds, settings=self.settings)
        self.words.save(folder)
        self.network.save(folder)

    def _encode(self, sheets: list[Sheet]) -> NDArray[np.int32]:
        return np.array([self.words.of(_words(sheet)) for sheet in sheets])

    def _batches(self, pages: list[LabeledPage], rng: np.random.Generator) -> Iterator[Batch]:
        ids = self._encode([page.sheet for page in pages])
        targets = np.array(
            [[page.is_start, *(page.kind == kind for kind in self.kinds)] for page in pages],
            np.float32,
        )
        weights = np.array([page.weight for page in pages])
        while True:
            rows = rng.choice(len(pages), self.settings["batch_size"], p=weights / weights.sum())
            words = self.words.forget(ids[rows], self.settings["word_dropout"], rng)
            yield {"words": words}, targets[rows]

    def _build(self) -> Any:
        _, keras = tensorflow()
        layers, settings = keras.layers, self.settings
        words = keras.Input((HEAD_WORDS + FOOT_WORDS,), dtype="int32", name="words")
        hidden = layers.Embedding(self.words.count, settings["embedding"])(words)
        hidden = layers.Dropout(settings["dropout"])(hidden)
        hidden = layers.Conv1D(settings["filters"], 4, activation="relu")(hidden)
        hidden = layers.GlobalMaxPool1D()(hidden)
        hidden = layers.Dense(settings["filters"], activation="relu")(hidden)
        return keras.Model({"words": words}, layers.Dense(1 + len(self.kinds))(hidden))

    def _report(self, pages: list[LabeledPage], lesson: Lesson) -> None:
        starts, kinds = self.classify([page.sheet for page in pages])
        confusion = np.zeros((len(KINDS), len(KINDS)), int)
        np.add.at(confusion, ([KINDS.index(page.kind) for page in pages], kinds.argmax(axis=1)), 1)
        is_start_right = (starts > 0.5) == [page.is_start for page in pages]
        lesson.curves["page_kind"] = [100 * float(confusion.trace()) / len(pages)]
        lesson.curves["page_start"] = [100 * float(is_start_right.mean())]
        table = io.StringIO()
        rows = [[kind, *counts] for kind, counts in zip(KINDS, confusion.tolist(), strict=True)]
        csv.writer(table).writerows([["labeled \\ found", *KINDS], *rows])
        lesson.artifacts["confusion_matrix.csv"] = table.getvalue().encode()


def resampled(
    pages: list[LabeledPage], fewest: int, sampling: str, rng: np.random.Generator
) -> list[LabeledPage]:
    """Balances the kinds: `over` draws each equally often, and `under` cuts each to the rarest."""
    if sampling not in SAMPLINGS:
        raise DeepformError(f"the setting sampling is {' or '.join(SAMPLINGS)}, not {sampling!r}")
    groups = [[page for page in pages if page.kind == kind] for kind in KINDS]
    groups = [group for group in groups if len(group) >= max(fewest, 1)]
    if not groups:
        raise DeepformError(f"no kind of document has {max(fewest, 1)} labeled pages or more")
    rarest, kept = min(map(len, groups)), []
    for group in groups:
        if sampling == "under":
            group = [group[index] for index in rng.choice(len(group), rarest, replace=False)]
        total = sum(page.weight for page in group) if sampling == "over" else 1
        kept += [page._replace(weight=page.weight / total) for page in group]
    return kept


def _pages_of(examples: list[Example], weight: float) -> list[LabeledPage]:
    pages = []
    for example in examples:
        for first, last, kind in example.label.sections:
            sheets = map(sheet_of, example.pages[first - 1 : last])
            printed = enumerate(sheet for sheet in sheets if not is_blank(sheet))
            pages += [LabeledPage(sheet, kind, not index, weight) for index, sheet in printed]
    return pages


def _words(sheet: Sheet) -> list[str]:
    words = [_ONE if word == "1" else word for cell in sheet.cells for word in cell.text.split()]
    kept = words[:HEAD_WORDS] + words[HEAD_WORDS:][-FOOT_WORDS:]
    return kept + [""] * (HEAD_WORDS + FOOT_WORDS - len(kept))


def _loss(_: object, targets: Tensor, logits: Tensor) -> Tensor:
    tf, _keras = tensorflow()
    start = tf.nn.sigmoid_cross_entropy_with_logits(targets[:, 0], logits[:, 0])
    return tf.reduce_mean(start + allowed_loss(targets[:, 1:], logits[:, 1:]))
