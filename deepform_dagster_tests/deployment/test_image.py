import os
import subprocess

import pytest

from deepform_dagster_tests.deployment.image import PROJECT, copy_image_files
from deepform_dagster_tests.deployment.stack import PATH


def test_no_link_in_the_image_dangles(tmp_path):
    app = copy_image_files(tmp_path / "app")
    assert (app / "deepform_dagster" / "orchestration" / "dagster.yaml").is_file()
    assert [path for path in app.rglob("*") if not path.exists()] == []


@pytest.mark.deployment
def test_the_image_runs_the_samples_by_itself(tmp_path):
    app, home = copy_image_files(tmp_path / "app"), tmp_path / "home"
    settings = {"PATH": PATH, "PYTHONPATH": str(app), "DEEPFORM_HOME": str(home)}
    subprocess.run(["deepform", "run"], cwd=app, env=os.environ | settings, check=True)
    assert str(app) in (home / "release" / "2020" / "documents.csv").read_text()


@pytest.mark.deployment
def test_the_workflow_is_valid():
    subprocess.run(["actionlint", ".github/workflows/ci.yml"], cwd=PROJECT, check=True)
