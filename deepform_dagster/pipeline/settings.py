"""Where state lives. All of it comes from the environment, so that every process agrees."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deepform_dagster.errors import DeepformError

if TYPE_CHECKING:
    from deepform_dagster.lake.lake import Lake
    from deepform_dagster.models.model import Model
    from deepform_dagster.pipeline.registry import Registry


def home() -> Path:
    folder = Path(os.environ.get("DEEPFORM_HOME") or "deepform-data").expanduser().absolute()
    if folder.is_file():
        raise DeepformError(f"DEEPFORM_HOME must be a folder, and {folder} is a file")
    return folder


def lake_root() -> str:
    return os.environ.get("DEEPFORM_LAKE") or str(home())


def cache_folder() -> Path:
    """Holds only what can be had again."""
    folder = home() / "cache"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def tracking_uri() -> str:
    database = str(home() / "mlflow" / "mlflow.db").replace("%", "%25").replace("?", "%3F")
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{database}"


def drop_folder() -> str:
    return os.environ.get("DEEPFORM_DROP_FOLDER") or str(home() / "drop")


def labels_folder() -> Path:
    return Path(os.environ.get("DEEPFORM_LABELS_FOLDER") or home() / "labels").expanduser()


def default_source() -> str:
    from deepform_dagster import samples

    return os.environ.get("DEEPFORM_SOURCE") or str(samples.FOLDER)


def celery_broker() -> str | None:
    return os.environ.get("DEEPFORM_CELERY_BROKER") or None


def jobs() -> int | None:
    """Processes in a step. None is one for each core."""
    text = os.environ.get("DEEPFORM_JOBS", "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise DeepformError(f"DEEPFORM_JOBS must be a whole number above 0, not {text!r}")
    return int(text) if text else None


def open_lake(s3_client: Any = None) -> "Lake":
    from deepform_dagster.lake.lake import Lake

    return Lake.at(lake_root(), s3_client)


def open_registry() -> "Registry":
    from deepform_dagster.pipeline.registry import Registry

    return Registry(home(), tracking_uri())


def champion_model() -> "Model":
    from deepform_dagster.models.model import load_model

    registry = open_registry()
    return load_model(registry.folder(registry.champion()))


def registered_model_folder(name: str) -> Path:
    """`name` is a version, an alias or a kind of model. Creates no registry to look it up."""
    from deepform_dagster.models.model import SHIPPED_FOLDER, shipped_model

    if os.environ.get("MLFLOW_TRACKING_URI") or (home() / "mlflow").is_dir():
        registry = open_registry()
        return registry.folder(registry.find(name))
    if name.removeprefix("@") in ("champion", "shipped", "1", shipped_model().name):
        return SHIPPED_FOLDER  # which is what would seed the registry
    raise DeepformError(f"there is no model {name!r}: nothing has been trained in {home()}")
