"""A general named-entity tagger, untrained on filings, asked for the advertiser alone."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.interface import Floats, Settings
from deepform_dagster.workshop.lesson import Lesson
from deepform_dagster.workshop.neural.decoding import candidate_scores
from deepform_dagster.workshop.neural.passage import passage_of
from deepform_dagster.workshop.neural.pretrained import device, mixed_precision, pretrained
from deepform_dagster.workshop.neural.settings import SCORER_DEFAULTS, read_card, write_card

HEADER_PIECES = 320  # the sponsor is named near the top
_SPONSOR_TYPES = ("PER", "ORG")


@dataclass
class NerBaseline:
    DEFAULTS: ClassVar[Settings] = {**SCORER_DEFAULTS, "encoder": "dslim/bert-base-NER"}
    encoder: str

    def score(self, found: Candidates) -> dict[str, Floats]:
        if "name" not in found.by_type:
            return {}
        tokenizer, network, sponsor_tags = self._loaded
        import torch

        passage = passage_of(found)
        pieces = tokenizer(
            passage.words,
            is_split_into_words=True,
            truncation=True,
            max_length=HEADER_PIECES,
            return_tensors="pt",
        )
        with torch.no_grad(), mixed_precision():
            by_tag = network(**pieces.to(device())).logits[0].float().softmax(-1)
        by_piece = by_tag[:, sponsor_tags].sum(-1).tolist()
        chances = np.zeros((len(passage.words), 1))
        for word, chance in reversed(list(zip(pieces.word_ids(), by_piece, strict=True))):
            if word is not None:
                chances[word] = chance  # its first piece stays
        return candidate_scores(found, passage, ["advertiser"], chances)

    @cached_property
    def _loaded(self) -> tuple[Any, Any, list[int]]:
        network = pretrained("AutoModelForTokenClassification", self.encoder).to(device())
        tags = [n for n, tag in network.config.id2label.items() if tag.endswith(_SPONSOR_TYPES)]
        return pretrained("AutoTokenizer", self.encoder), network, tags

    @classmethod
    def train(cls, lesson: Lesson) -> Self:
        baseline = cls(lesson.settings["encoder"])
        if not baseline._loaded[2]:
            raise DeepformError(f"{baseline.encoder} does not tag people (PER) or bodies (ORG)")
        return baseline

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_card(folder))

    def save(self, folder: Path) -> None:
        write_card(folder, encoder=self.encoder)
