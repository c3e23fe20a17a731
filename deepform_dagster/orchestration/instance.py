"""Prepares Dagster's home folder. Run as a module, it prints the folder for `DAGSTER_HOME`."""

import os
import sys
from pathlib import Path

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.disk import DiskStore
from deepform_dagster.pipeline import settings

_SETTINGS = Path(__file__).with_name("dagster.yaml")


def dagster_home() -> Path:
    """Settings that are already there are left as they are."""
    given = os.environ.get("DAGSTER_HOME")
    folder = Path(given).expanduser().absolute() if given else settings.home() / "dagster"
    if {"?", "%"} & set(str(folder)):  # Dagster puts the path into a URL as it is
        setting = "DAGSTER_HOME" if given else "DEEPFORM_HOME"
        raise DeepformError(f"Dagster cannot use {folder}: set {setting} to a path without ? or %")
    if not (folder / _SETTINGS.name).exists():
        DiskStore(folder).put(_SETTINGS.name, _SETTINGS.read_bytes())
    return folder


if __name__ == "__main__":
    try:
        print(dagster_home())
    except DeepformError as error:
        sys.exit(str(error))
