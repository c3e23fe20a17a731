"""Where state lives. All of it comes from the environment, so that every process agrees."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deepform_dagster.errors import DeepformError

if TYPE_CHECKING:
    from deepform_dagster.lake.lake import Lake
    from deepform_dagster.models.model import Model
    from deepform_dagster.pipeline.registry import Registry

_REGISTRY = "mlflow/mlflow.db"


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
    return os.environ.get("MLFLOW_TRACKING_URI") or own_tracking_uri(home())


def own_tracking_uri(home: Path) -> str:
    database = str(home / _REGISTRY).replace("%", "%25").replace("?", "%3F")
    return f"sqlite:///{database}"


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


def open_registry(uri: str | None = None) -> "Registry":
    from deepform_dagster.pipeline.registry import Registry

    return Registry(home(), uri or tracking_uri())


def champion_folder(uri: str | None = None) -> Path:
    """The champion's files. MLflow is loaded only if its database changed since the last call."""
    from deepform_dagster.models.model import SHIPPED_FOLDER, is_intact, stored_version
    from deepform_dagster.pipeline.registry_file import copy_template

    if (uri := uri or tracking_uri()) != own_tracking_uri(home()):
        registry = open_registry(uri)
        return registry.folder(registry.champion())
    database, note = home() / _REGISTRY, cache_folder() / "champion.json"

    def state() -> str:
        with database.open("rb") as file:  # SQLite counts its changes in its header
            stamp = file.read(100).hex(), database.stat().st_mtime_ns
        return repr([str(database), *stamp, SHIPPED_FOLDER, stored_version(SHIPPED_FOLDER)])

    if copy_template(home(), database):
        note.write_text(json.dumps({state(): str(SHIPPED_FOLDER)}))
    with suppress(OSError, ValueError, LookupError, TypeError):
        if is_intact(folder := Path(json.loads(note.read_text())[state()])):
            return folder
    registry, before = open_registry(uri), state()
    folder = registry.folder(registry.champion())
    note.write_text(json.dumps({before: str(folder)}))
    return folder


def champion_model() -> "Model":
    from deepform_dagster.models.model import load_model

    return load_model(champion_folder())


def registered_model_folder(name: str) -> Path:
    """`name` is a version, an alias or a kind of model. Creates no registry to look it up."""
    from deepform_dagster.models.model import SHIPPED_FOLDER, shipped_model

    if os.environ.get("MLFLOW_TRACKING_URI") or (home() / "mlflow").is_dir():
        if name.removeprefix("@") == "champion":
            return champion_folder()
        registry = open_registry()
        return registry.folder(registry.find(name))
    if name.removeprefix("@") in ("champion", "shipped", "1", shipped_model().name):
        return SHIPPED_FOLDER  # which is what would seed the registry
    raise DeepformError(f"there is no model {name!r}: nothing has been trained in {home()}")
