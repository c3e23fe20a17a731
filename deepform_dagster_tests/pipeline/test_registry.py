import json
import shutil
from importlib.metadata import PathDistribution

import pytest
import yaml

from deepform_dagster.lake.store import StorageError
from deepform_dagster.models.model import load_model, shipped_model
from deepform_dagster.workshop import registry
from deepform_dagster_tests.orchestration.conftest import empty_mlflow_database  # noqa: F401

GIT = {"url": "file:///src", "vcs_info": {"vcs": "git", "commit_id": "abc123"}}


@pytest.mark.parametrize(
    ("origin", "requirements"),
    [
        ({"url": "file:///src", "dir_info": {}}, ["deepform-dagster @ file:///src"]),
        (GIT, ["deepform-dagster @ git+file:///src@abc123"]),
        (None, []),
    ],
)
def test_a_models_environment_never_asks_an_index_for_this_package(
    tmp_path, monkeypatch, origin, requirements
):
    if origin:
        (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(registry, "distributions", lambda name: [PathDistribution(tmp_path)])
    registry._save_for_mlflow(shipped_model(), tmp_path)
    flavor = yaml.safe_load((tmp_path / "MLmodel").read_text())["flavors"]["python_function"]
    environment = yaml.safe_load((tmp_path / flavor["env"]["virtualenv"]).read_text())
    assert environment["dependencies"] == ["-r requirements.txt"]
    lines = (tmp_path / "requirements.txt").read_text().splitlines()
    assert [line for line in lines if not line.startswith("#")] == requirements


def test_a_damaged_database_is_named_in_one_line(tmp_path):
    (tmp_path / "mlflow.db").write_text("no database")
    with pytest.raises(StorageError, match=r"registry: file is not a database$"):
        registry.Registry(tmp_path, f"sqlite:///{tmp_path / 'mlflow.db'}")


def test_a_home_with_an_odd_name_holds_its_own_models(tmp_path, empty_mlflow_database):  # noqa: F811
    home = tmp_path / "homes" / "é? #100%20"
    opened = registry.Registry(home, f"sqlite:///{shutil.copy(empty_mlflow_database, tmp_path)}")
    assert load_model(opened.folder(opened.champion())).version == shipped_model().version
    assert list(home.parent.iterdir()) == [home]
