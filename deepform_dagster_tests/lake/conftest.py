import pytest

from deepform_dagster_tests.lake.s3_server import S3Server


@pytest.fixture
def s3(monkeypatch):
    with S3Server() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
