import json
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest
import yaml

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.model import SHIPPED_FOLDER, load_model, shipped_model
from deepform_dagster.orchestration.warm_up import make_registry_template
from deepform_dagster.pipeline import registry, settings
from deepform_dagster.workshop.evaluation import Report
from deepform_dagster.workshop.recipe import Trained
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


def test_a_damaged_database_is_named_with_its_remedy(tmp_path):
    (tmp_path / "mlflow.db").write_text("no database")
    with pytest.raises(DeepformError, match=r"mlflow.db is damaged: restore it"):
        registry.Registry(tmp_path, f"sqlite:///{tmp_path / 'mlflow.db'}")
    assert (tmp_path / "mlflow.db").read_text() == "no database"


def test_a_database_whose_creation_was_killed_is_made_again(tmp_path, empty_mlflow_database):  # noqa: F811
    database = shutil.copy(empty_mlflow_database, tmp_path)
    with closing(sqlite3.connect(database)) as half_made, half_made:
        half_made.execute("DELETE FROM alembic_version")
    opened = registry.Registry(tmp_path, f"sqlite:///{database}")
    assert opened.champion().model_version == shipped_model().version


def own_champion(home, database):
    """A home whose champion is not the shipped model."""
    (home / "mlflow").mkdir(parents=True)
    opened = registry.Registry(home, f"sqlite:///{shutil.copy(database, home / 'mlflow')}")
    model = replace(shipped_model(), file_count=1, folder=None)
    opened.set_champion(opened.register(Trained(model, Report({}, []), {}, {})))
    return opened


def test_a_copied_home_reads_and_writes_only_its_own_artifacts(
    tmp_path,
    monkeypatch,
    empty_mlflow_database,  # noqa: F811
):
    champion = own_champion(tmp_path / "old", empty_mlflow_database).champion()
    monkeypatch.setenv("DEEPFORM_HOME", str(shutil.copytree(tmp_path / "old", tmp_path / "new")))
    shutil.rmtree(tmp_path / "old")
    assert settings.champion_model().version == champion.model_version
    settings.open_registry().log("a run", {}, {}, {"note.txt": b""})
    assert not (tmp_path / "old").exists()
    assert list((tmp_path / "new").rglob("note.txt"))


def test_a_damaged_copy_of_a_model_is_fetched_again(tmp_path, monkeypatch, empty_mlflow_database):  # noqa: F811
    opened = own_champion(tmp_path, empty_mlflow_database)
    monkeypatch.setenv("DEEPFORM_HOME", str(tmp_path))
    next(settings.champion_folder().rglob("*.gz")).write_bytes(b"cut")
    assert settings.champion_model().version == opened.champion().model_version

    for path in tmp_path.rglob("kind.txt.gz"):
        path.unlink()
    with pytest.raises(DeepformError, match=r"model 2 in .* is damaged.*promote shipped"):
        settings.champion_folder()


def test_the_remembered_champion_follows_a_promotion(tmp_path, monkeypatch, empty_mlflow_database):  # noqa: F811
    opened = own_champion(tmp_path, empty_mlflow_database)
    monkeypatch.setenv("DEEPFORM_HOME", str(tmp_path))
    own = settings.champion_folder()
    with monkeypatch.context() as patch:
        patch.delattr(registry, "Registry")
        assert settings.champion_folder() == own != SHIPPED_FOLDER
    opened.set_champion(opened.find("shipped"))
    assert settings.champion_folder() == SHIPPED_FOLDER


def test_a_home_with_an_odd_name_holds_its_own_models(tmp_path, empty_mlflow_database):  # noqa: F811
    home = tmp_path / "homes" / "é? #100%20"
    opened = registry.Registry(home, f"sqlite:///{shutil.copy(empty_mlflow_database, tmp_path)}")
    assert load_model(opened.folder(opened.champion())).version == shipped_model().version
    assert list(home.parent.iterdir()) == [home]


def test_a_new_home_copies_the_installed_registry_and_then_stands_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPFORM_HOME", str(tmp_path / "home"))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "prefix", str(tmp_path / "venv"))
        make_registry_template()
        patch.delattr(registry, "Registry")
        assert settings.champion_folder() == settings.champion_folder() == SHIPPED_FOLDER
    shutil.rmtree(tmp_path / "venv")
    # MLflow's own client, since our registry would mend the paths.
    client = registry.mlflow.MlflowClient(settings.tracking_uri(), settings.tracking_uri())
    source = client.get_model_version_by_alias("deepform", "champion").source
    assert source.startswith(str(tmp_path / "home"))
    assert load_model(Path(source, "data")).version == shipped_model().version
