import shutil

import dagster as dg
import pytest

from deepform_dagster.orchestration.build import build_definitions
from deepform_dagster.pipeline.registry import Registry
from deepform_dagster_tests.pipeline.conftest import fcc, home, lake, s3  # noqa: F401


@pytest.fixture(scope="session")
def empty_mlflow_database(tmp_path_factory):
    """Creating one takes seconds, and copying it none."""
    import mlflow

    path = tmp_path_factory.mktemp("mlflow") / "mlflow.db"
    mlflow.MlflowClient(f"sqlite:///{path}", f"sqlite:///{path}").search_registered_models()
    return path


@pytest.fixture
def registry(home, empty_mlflow_database):  # noqa: F811
    (home / "mlflow").mkdir(parents=True)
    return Registry(home, f"sqlite:///{shutil.copy(empty_mlflow_database, home / 'mlflow')}")


@pytest.fixture
def instance():
    with dg.DagsterInstance.ephemeral() as opened:
        yield opened


@pytest.fixture
def defs(registry):
    return build_definitions()


@pytest.fixture
def execute(defs, instance):
    def run(job, key=None, config=None, tags=None, **options):
        tags = tags or ({"dagster/partition": key} if key else {})
        return defs.resolve_job_def(job).execute_in_process(
            config, instance, tags=tags, raise_on_error=False, **options
        )

    return run
