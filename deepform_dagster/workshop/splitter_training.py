"""Trains the default splitter."""

import random
from collections import defaultdict
from itertools import pairwise
from weakref import WeakKeyDictionary

import lightgbm

from deepform_dagster.models.cells import sheet_of
from deepform_dagster.models.interface import Settings
from deepform_dagster.models.page_features import (
    PageView,
    is_blank,
    page_feature_table,
    pair_table,
    view_of,
)
from deepform_dagster.models.sections import LATER_PAGE_WEIGHT
from deepform_dagster.models.splitter import PageTrees
from deepform_dagster.schema.kinds import KINDS
from deepform_dagster.workshop.boosters import COMMON_PARAMETERS, trees_of
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.lesson import Lesson

Document = tuple[str, list[PageView]]  # its kind and its pages

_PARAMETERS = COMMON_PARAMETERS | {
    "learning_rate": 0.12,
    "num_leaves": 10,
    "min_data_in_leaf": 3,
    "feature_fraction": 0.2,
    "extra_trees": True,  # random thresholds give smoother chances from few examples
    "lambda_l2": 1.0,
}


DEFAULTS: Settings = {"rounds": 120, "seed": 0}


def train(lesson: Lesson) -> PageTrees:
    examples = lesson.examples + lesson.generated
    documents = [document for example in examples for document in _documents_of(example)]
    pages = [(kind, *page) for kind, views in documents for page in enumerate(views)]
    of_pages = page_feature_table([view for _, _, view in pages])
    kinds = lightgbm.Dataset(
        of_pages.rows,
        label=[KINDS.index(kind) for kind, _, _ in pages],
        weight=[LATER_PAGE_WEIGHT if index else 1 for _, index, _ in pages],
    )
    within = [pair for _, views in documents for pair in pairwise(views)]
    between = _boundaries(examples, random.Random(lesson.settings["seed"]))
    of_pairs = pair_table(within + between)
    starts = lightgbm.Dataset(
        of_pairs.rows,
        label=[0] * len(within) + [1] * len(between),
        # Most files hold one document, so a boundary needs more than even evidence.
        weight=[1.0] * len(within) + [0.3] * len(between),
    )
    parameters = _PARAMETERS | {"seed": lesson.settings["seed"]}
    rounds = lesson.settings["rounds"]
    by_kind = parameters | {"objective": "multiclass", "num_class": len(KINDS)}
    kind = lightgbm.train(by_kind, kinds, rounds)
    # How two pages relate holds in any layout, so it counts for more than what each page says.
    is_relation = ["." not in name or name.startswith("changed.") for name in of_pairs.names]
    by_start = parameters | {
        "objective": "binary",
        "feature_fraction": 0.5,
        "feature_contri": [1.0 if each else 0.4 for each in is_relation],
        "monotone_constraints": [name.startswith("changed.") * 1 for name in of_pairs.names],
    }
    start = lightgbm.train(by_start, starts, 2 * rounds)
    return PageTrees(
        {"kind": trees_of(kind, of_pages.names), "start": trees_of(start, of_pairs.names)}
    )


def _boundaries(examples: list[Example], rng: random.Random) -> list[tuple[PageView, PageView]]:
    """Gives pairs of pages with a boundary between them: the real ones, and made-up ones.

    Each document is placed after one of any layout and one of its own, and some after themselves.
    """
    by_layout: dict[tuple[str | None, str], list[list[PageView]]] = defaultdict(list)
    pairs = []
    for example in examples:
        documents = _documents_of(example)
        pairs += [(first[-1], second[0]) for (_, first), (_, second) in pairwise(documents)]
        for kind, views in documents:
            by_layout[example.label.family, kind].append(views)
    everything = [views for alike in by_layout.values() for views in alike]
    for alike in by_layout.values():
        for views in alike:
            others = rng.choice(alike), rng.choice(everything)
            pairs += [(other[-1], views[0]) for other in others if other is not views]
            is_restarted = views[0].numbering[0] == 1 or (len(views) > 1 and _is_plainer(views))
            if is_restarted and rng.random() < 0.5:  # a copy or a revision follows
                pairs.append((views[-1], views[0]))
            if (twin := _with_other_number(views[0], views[-1])) and rng.random() < 0.4:
                before, after = rng.choice([(1, 2), (1, 2), (0, 0)])  # pages run on, or have none
                last = views[-1]._replace(numbering=(before, 0))
                pairs.append((last, twin._replace(numbering=(after, 0))))
    return pairs or [(everything[0][-1], everything[0][0])]


def _with_other_number(first: PageView, last: PageView) -> PageView | None:
    """Makes the next document of a printout: the same but for its number.

    Gives None if the last page does not print that number, as nothing then tells them apart.
    """
    shared = first.captioned.keys() & last.captioned.keys()
    numbers = [key for key in shared if key[0] == "invoice"]
    numbers = numbers or [key for key in shared if key[0] in ("contract", "order", "estimate")]
    captioned = first.captioned | dict.fromkeys(numbers, "another")
    return first._replace(captioned=captioned) if numbers else None


def _is_plainer(views: list[PageView]) -> bool:
    """Tells whether the last page lacks the header, whose return then shows a new start."""
    return len(views[0].texts - views[-1].texts) > len(views[0].texts) / 2


_DOCUMENTS: WeakKeyDictionary[Example, list[Document]] = WeakKeyDictionary()


def _documents_of(example: Example) -> list[Document]:
    if example not in _DOCUMENTS:
        sheets = [sheet_of(page) for page in example.pages]
        documents = [
            (kind, [view_of(sheet) for sheet in sheets[first - 1 : last] if not is_blank(sheet)])
            for first, last, kind in example.label.sections
        ]
        _DOCUMENTS[example] = [(kind, views) for kind, views in documents if views]
    return _DOCUMENTS[example]
