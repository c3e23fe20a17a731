import secrets
import tempfile
from pathlib import Path

import boto3
import pytest

from deepform_dagster_tests.deployment.stack import Stack, compose_config
from deepform_dagster_tests.sources.fcc_server import FccServer

_STACK = pytest.StashKey()


@pytest.fixture(scope="session")
def passwords():
    names = ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "S3_SECRET_KEY")
    return {name: secrets.token_hex(16) for name in names}


@pytest.fixture(scope="session")
def fcc():
    with FccServer() as server:
        yield server


@pytest.fixture(scope="session")
def stack(request, passwords, fcc):
    """Starts nothing: each test brings up what it needs."""
    config = compose_config(passwords | fcc.environment | {"DEEPFORM_JOBS": "1"})
    # A short path, for the sockets in it, and one that PostgreSQL's user can reach.
    with tempfile.TemporaryDirectory(prefix="deepform-", dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        stack = request.config.stash[_STACK] = Stack(config, Path(folder))
        try:
            yield stack
        finally:
            stack.down()


@pytest.fixture(scope="session")
def s3(stack):
    stack.up("prepare")
    settings = stack.containers["prepare"][0].environment
    return boto3.client(
        "s3",
        endpoint_url=settings["AWS_ENDPOINT_URL"],
        aws_access_key_id=settings["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=settings["AWS_SECRET_ACCESS_KEY"],
        region_name=settings["AWS_DEFAULT_REGION"],
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and (stack := item.config.stash.get(_STACK, None)):
        report.sections.append(("service logs", stack.logs()))
    return report
