import os

import pytest

from deepform_dagster.pipeline import settings
from deepform_dagster_tests.lake.conftest import s3  # noqa: F401
from deepform_dagster_tests.sources.conftest import fcc  # noqa: F401


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No setting of the person who runs the tests reaches them."""
    for name in list(os.environ):
        if name.startswith("DEEPFORM_") or name in ("DAGSTER_HOME", "MLFLOW_TRACKING_URI"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DEEPFORM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DEEPFORM_JOBS", "1")
    return tmp_path / "home"


@pytest.fixture
def lake(home):
    return settings.open_lake()
