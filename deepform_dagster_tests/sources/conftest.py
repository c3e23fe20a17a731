import pytest

from deepform_dagster.sources.opening import open_source
from deepform_dagster_tests.sources.fcc_server import FccServer


@pytest.fixture
def fcc(monkeypatch):
    with FccServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def source(fcc, tmp_path):
    return open_source("fcc", tmp_path)
