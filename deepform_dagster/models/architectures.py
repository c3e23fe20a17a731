"""The models by name. Parts are named and not imported, so that only those in use are loaded."""

from typing import NamedTuple

from deepform_dagster.errors import DeepformError

PAGE_TREES = "deepform_dagster.models.splitter:PageTrees"
RANKER = "deepform_dagster.models.ranker:Ranker"
_NEURAL = "deepform_dagster.workshop.neural"


class Architecture(NamedTuple):
    splitter: str = PAGE_TREES
    scorer: str = RANKER
    is_quick: bool = False  # trains fast enough to be cross-validated


ARCHITECTURES = {
    "ranker": Architecture(is_quick=True),
    "window": Architecture(scorer=f"{_NEURAL}.window:Window"),
    "bilstm-crf": Architecture(scorer=f"{_NEURAL}.bilstm_crf:BiLstmCrf"),
    "bert": Architecture(scorer=f"{_NEURAL}.bert:Bert"),
    "bert-ner": Architecture(scorer=f"{_NEURAL}.ner_baseline:NerBaseline"),
    "page-cnn": Architecture(splitter=f"{_NEURAL}.page_cnn:PageCnn"),
    "segmenter": Architecture(scorer=f"{_NEURAL}.segmenter:Segmenter"),
}


def architecture(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise DeepformError(f"there is no model {name!r}; choose from {', '.join(ARCHITECTURES)}")
    return ARCHITECTURES[name]
