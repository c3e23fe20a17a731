"""Run by `make install`, to do once what would otherwise slow the first run in every home."""

import shutil
from importlib import import_module
from tempfile import TemporaryDirectory

import dagster as dg

from deepform_dagster.pipeline.registry import Registry
from deepform_dagster.pipeline.registry_file import template_home
from deepform_dagster.pipeline.settings import own_tracking_uri

_LOADED_BY_A_RUN = (
    "cli",
    "orchestration.embedded",
    "orchestration.assets.ingest",
    "orchestration.assets.release",
)


def compile_libraries() -> None:
    """Loads what a run loads, so that Python stores its bytecode."""
    for name in _LOADED_BY_A_RUN:
        import_module(f"deepform_dagster.{name}")
    with TemporaryDirectory() as folder:
        dg.DagsterInstance.local_temp(folder).dispose()


def make_registry_template() -> None:
    home = template_home()
    shutil.rmtree(home.parent, ignore_errors=True)  # with those of earlier versions
    partial = home.with_name("partial")
    Registry(partial, own_tracking_uri(partial))
    partial.rename(home)


if __name__ == "__main__":
    compile_libraries()
    make_registry_template()
