"""The models by name. Parts are named and not imported, so that only those in use are loaded."""

from importlib.util import find_spec
from typing import NamedTuple

from deepform_dagster.errors import DeepformError

PAGE_TREES = "deepform_dagster.models.splitter:PageTrees"
RANKER = "deepform_dagster.models.ranker:Ranker"
_NEURAL = "deepform_dagster.workshop.neural"


class Architecture(NamedTuple):
    splitter: str = PAGE_TREES
    scorer: str = RANKER
    is_quick: bool = False  # trains fast enough to be cross-validated
    needs_tensorflow: bool = False


ARCHITECTURES = {
    "ranker": Architecture(is_quick=True),
    "window": Architecture(scorer=f"{_NEURAL}.window:Window", needs_tensorflow=True),
    "bilstm-crf": Architecture(scorer=f"{_NEURAL}.bilstm_crf:BiLstmCrf", needs_tensorflow=True),
    "bert": Architecture(scorer=f"{_NEURAL}.bert:Bert"),
    "bert-ner": Architecture(scorer=f"{_NEURAL}.ner_baseline:NerBaseline"),
    "page-cnn": Architecture(splitter=f"{_NEURAL}.page_cnn:PageCnn", needs_tensorflow=True),
    "segmenter": Architecture(scorer=f"{_NEURAL}.segmenter:Segmenter", needs_tensorflow=True),
}


def architecture(name: str) -> Architecture:
    """Looks a model up, and refuses one that cannot run here before any work is done for it."""
    if name not in ARCHITECTURES:
        raise DeepformError(f"there is no model {name!r}; choose from {', '.join(ARCHITECTURES)}")
    if ARCHITECTURES[name].needs_tensorflow and not find_spec("tensorflow"):
        raise DeepformError(
            f"the model {name} needs TensorFlow: in a clone, run pip install '.[neural]'"
        )
    return ARCHITECTURES[name]
