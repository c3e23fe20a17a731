import pytest

from deepform_dagster import samples
from deepform_dagster.errors import DeepformError
from deepform_dagster.pipeline.sweep import run_sweep
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.workshop.labels.label import Example, Label
from deepform_dagster.workshop.search_space import SearchSpace


def test_a_mistyped_metric_is_refused_before_anything_is_trained_or_logged():
    pages = read_pdf((samples.FOLDER / "bridges-kxqw-order.pdf").read_bytes())
    labels = [Label(str(fold), {"contract_num": "90417"}, fold=fold) for fold in range(3)]
    examples = [Example(label, pages, label.file_id) for label in labels]
    space = SearchSpace({"ranker": {}}, trials=1, seed=0, metric="five_feilds")
    with pytest.raises(DeepformError, match=r"no metric 'five_feilds'; choose from .*five_fields"):
        next(run_sweep(space, examples, registry=None, name="typo"))
