import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from deepform_dagster.errors import DeepformError
from deepform_dagster.workshop.search_space import SearchSpace, read_search_space

SWEEP = """\
Trials: 010
models:
  ranker:
  window:
    learning_rate: {low: 1e-3, high: 0.01, log: yes}
    units: {low: 64, high: 256}
    use_neighbours: [True, no]
    steps: "500"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_take_the_type_of_their_setting(encoding, tmp_path):
    typed = SWEEP.replace("    ", "\t").replace("steps: ", "steps:\N{NO-BREAK SPACE}")
    (tmp_path / "sweep.yaml").write_text(typed, encoding, newline="\r\n")
    window = {
        "learning_rate": FloatDistribution(0.001, 0.01, log=True),
        "units": IntDistribution(64, 256),
        "use_neighbours": CategoricalDistribution([True, False]),
        "steps": CategoricalDistribution([500]),
    }
    expected = SearchSpace({"ranker": {}, "window": window}, 10, 0, "five_fields")
    assert read_search_space(tmp_path / "sweep.yaml") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("# only a comment", "needs a model"),
        ("models: {widow: }", "no model 'widow'"),
        ("models:\n  window:\n    unit: 3", "line 3: window has no 'unit'"),
        ("models:\n  window:\n    dropout: 0,2", "line 3: dropout takes a number, not '0,2'"),
        ("models:\n  window:\n    units: 1\n    units: 2", "line 4: units is given twice"),
        ("models: {window: {units: {low: 9, high: 3}}}", "cannot range from 9 to 3"),
        ("models: {window: {units: []}}", "is empty"),
        ("models: [window]", "must hold lines"),
        ("models: {window", "while parsing"),
    ],
)
def test_a_mistake_is_named(text, cause, tmp_path):
    (tmp_path / "sweep.yaml").write_text(text)
    with pytest.raises(DeepformError, match=cause):
        read_search_space(tmp_path / "sweep.yaml")
