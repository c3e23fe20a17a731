"""What a model's part is trained on, and how a way of training it is found."""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Protocol, cast

from deepform_dagster.models.architectures import PAGE_TREES, RANKER
from deepform_dagster.models.interface import Settings
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.labels.tokens import Vocabulary

# The reader's own parts only predict. A neural part is its own trainer.
_TRAINERS = {
    PAGE_TREES: "deepform_dagster.workshop.splitter_training",
    RANKER: "deepform_dagster.workshop.ranker_training",
}


@dataclass
class Lesson:
    """What a part is trained on, and what it has to show for it."""

    examples: list[Example]  # each label has its sections
    generated: list[Example]  # filings of our own making, in random layouts
    settings: Settings
    held_out: list[Example] = field(default_factory=list)  # to report on, never to learn from
    vocabulary: Vocabulary | None = None  # the `token_vocabulary` asset
    curves: dict[str, list[float]] = field(default_factory=dict)
    artifacts: dict[str, bytes] = field(default_factory=dict)


class Trainer(Protocol):
    DEFAULTS: Settings

    def train(self, lesson: Lesson) -> Any: ...


def trainer_of(part: str) -> Trainer:
    """Finds what trains a part, which is named as in `Architecture`."""
    return cast(Trainer, resolve_name(_TRAINERS.get(part, part)))
