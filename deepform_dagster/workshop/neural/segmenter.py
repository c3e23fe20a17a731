"""A U-Net marks each field's region in the page's picture; the tokens under it give the value."""

from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy.special import softmax

from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.interface import Floats, Settings
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.lesson import Lesson
from deepform_dagster.workshop.neural.decoding import candidate_scores
from deepform_dagster.workshop.neural.entities import scores_from
from deepform_dagster.workshop.neural.masks import (
    MaskedPage,
    Picture,
    draw_mask,
    picture_of,
    shifted,
    token_chances,
)
from deepform_dagster.workshop.neural.network import Loss, Network
from deepform_dagster.workshop.neural.passage import passage_of
from deepform_dagster.workshop.neural.settings import (
    SCORER_DEFAULTS,
    check_settings,
    read_card,
    write_card,
)
from deepform_dagster.workshop.neural.tagged import labels_in, tag_document
from deepform_dagster.workshop.neural.unet import (
    adversarial_loss,
    build_unet,
    mask_loss,
    unet_inputs,
)
from deepform_dagster.workshop.neural.windows import Batch
from deepform_dagster.workshop.targets import main_candidates

# Fields cover about a hundredth of a page, so their cells must count for more.
PAPER_WEIGHT, TOKEN_WEIGHT, FIELD_WEIGHT = 0.1, 1.0, 4.0
UNLABELED_PAGE_WEIGHT = 0.3
MOST_SHIFT = 8  # pixels


class Segmenter:
    DEFAULTS: ClassVar[Settings] = {
        "filters": 16,
        "steps": 1500,
        "batch_size": 4,
        "learning_rate": 0.005,
        "adversarial_weight": 0.0,  # of the discriminator; 0 trains without one
        **SCORER_DEFAULTS,
    }

    def __init__(self, labels: list[str], filters: int) -> None:
        self.labels, self.filters = labels, filters
        self.network = Network(lambda: build_unet(len(labels) + 1, filters))

    def score(self, found: Candidates) -> dict[str, Floats]:
        if not found.by_type:
            return {}
        passage = passage_of(found)
        chances = token_chances(
            passage, len(self.labels), lambda n: self._segment(picture_of(found.sheets[n].page))
        )
        return candidate_scores(found, passage, self.labels, chances)

    @classmethod
    def train(cls, lesson: Lesson) -> Self:
        settings = lesson.settings
        check_settings(cls.DEFAULTS, settings)
        pages, held_out = _masked_pages(lesson.examples), _masked_pages(lesson.held_out)
        segmenter = cls(labels_in([page.tagged for page in pages]), settings["filters"])
        loss: Loss = mask_loss
        discriminator: list[object] = []
        if weight := settings["adversarial_weight"]:
            classes = len(segmenter.labels) + 1
            loss, discriminator = adversarial_loss(classes, weight, settings["seed"])
        batches = segmenter._batches(pages, settings)
        lesson.curves["loss"] = segmenter.network.fit(batches, loss, settings, discriminator)
        if held_out:
            lesson.curves |= segmenter._pixel_f1(held_out)
        return segmenter

    @classmethod
    def load(cls, folder: Path) -> Self:
        segmenter = cls(**read_card(folder))
        segmenter.network.load(folder)
        return segmenter

    def save(self, folder: Path) -> None:
        write_card(folder, labels=self.labels, filters=self.filters)
        self.network.save(folder)

    def _segment(self, picture: Picture) -> Floats:
        return np.asarray(softmax(self.network.predict(unet_inputs([picture]))[0], axis=-1))

    def _batches(self, pages: list[MaskedPage], settings: Settings) -> Iterator[Batch]:
        rng = np.random.default_rng(settings["seed"])
        odds = np.array([1 if _has_label(page) else UNLABELED_PAGE_WEIGHT for page in pages])
        while True:
            pictures, targets = [], []
            for index in rng.choice(len(pages), (settings["batch_size"],), p=odds / odds.sum()):
                across, down = rng.integers(-MOST_SHIFT, MOST_SHIFT + 1, 2).tolist()
                pictures.append(shifted(pages[index].picture, (across, down)))
                allowed, has_token = draw_mask(pages[index], self.labels, rng, (across, down))
                weights = np.where(has_token, TOKEN_WEIGHT, PAPER_WEIGHT)
                weights[~allowed[..., 0]] = FIELD_WEIGHT
                targets.append(np.concatenate([weights[..., None], allowed], -1, dtype=np.float32))
            yield unet_inputs(pictures), np.array(targets)

    def _pixel_f1(self, pages: list[MaskedPage]) -> dict[str, list[float]]:
        """Computes each class's F1 in percent, over the cells whose class the labels settle."""
        names, rng = ["background", *self.labels], np.random.default_rng(0)
        confusion = np.zeros((len(names), len(names)), int)
        for page in pages:
            allowed, _ = draw_mask(page, self.labels, rng)
            is_settled = allowed.sum(axis=-1) == 1
            found = self._segment(page.picture).argmax(axis=-1)
            np.add.at(confusion, (allowed.argmax(axis=-1)[is_settled], found[is_settled]), 1)
        counts = np.array([confusion.diagonal(), confusion.sum(axis=0), confusion.sum(axis=1)])
        return {
            f"pixel_f1_{name}": [100 * scores_from(*of_class).f1]
            for name, of_class in zip(names, counts.T.tolist(), strict=True)
        }


def _masked_pages(examples: list[Example]) -> list[MaskedPage]:
    """Makes a picture and a mask of each page that has a candidate."""
    pages = []
    for example in examples:
        found = main_candidates(example)
        tagged = tag_document(example, found)
        pages += [
            MaskedPage(picture_of(found.sheets[sheet].page), tagged, sheet)
            for sheet in np.unique(tagged.passage.sheets).tolist()
        ]
    return pages


def _has_label(page: MaskedPage) -> bool:
    return page.sheet in page.tagged.passage.sheets[[each.start for each in page.tagged.entities]]
