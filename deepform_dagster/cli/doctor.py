"""`deepform doctor`: checks everything outside Python that a run relies on."""

import os
import shutil
import subprocess
import uuid
from collections.abc import Callable
from typing import Annotated

import typer

from deepform_dagster.errors import DeepformError

# A run waits for a server to come back. A check should say at once that it is away.
_IMPATIENT = {
    "AWS_MAX_ATTEMPTS": "1",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}


def doctor(
    fcc: Annotated[bool, typer.Option(help="Make a few requests to the FCC's service.")] = True,
) -> None:
    """Check Tesseract, Poppler, the storage, the model registry and the FCC's service."""
    os.environ.update(_IMPATIENT)
    checks = {
        "Tesseract": _tesseract,
        "Poppler": _poppler,
        "Storage": _storage,
        "Registry": _registry,
    }
    if fcc:
        checks["FCC"] = _fcc
    outcomes = [_report(name, check) for name, check in checks.items()]
    raise typer.Exit(0 if all(outcomes) else 1)


def _report(name: str, check: Callable[[], str]) -> bool:
    try:
        finding, passed = check(), True
    except Exception as error:  # Whatever went wrong is the finding.
        finding, passed = " ".join(str(error).split()) or repr(error), False
    mark = typer.style("ok    " if passed else "FAILED", fg="green" if passed else "red")
    typer.echo(f"{mark} {name:<10} {finding}")
    return passed


def _output_of(program: str, option: str, package: str) -> list[str]:
    if not shutil.which(program):
        raise DeepformError(f"`{program}` is not on the PATH: install {package}")
    result = subprocess.run([program, option], capture_output=True, text=True, check=True)
    return (result.stdout or result.stderr).splitlines()


def _tesseract() -> str:
    if missing := {"eng", "osd"} - set(_output_of("tesseract", "--list-langs", "Tesseract")):
        raise DeepformError(f"install Tesseract's data for {' and '.join(sorted(missing))}")
    return _output_of("tesseract", "--version", "Tesseract")[0]


def _poppler() -> str:
    return _output_of("pdftoppm", "-v", "Poppler")[0]


def _storage() -> str:
    from deepform_dagster.pipeline import settings

    store, key = settings.open_lake().store, f"lake/doctor-{uuid.uuid4().hex}"
    try:
        is_safe = store.swap(key, None, b"first") and not (
            store.swap(key, None, b"second") or store.swap(key, '"stale"', b"third")
        )
    finally:
        store.delete(key)
    if not is_safe:
        raise DeepformError("the store ignores conditional writes, so two runs could lose data")
    return f"{settings.lake_root()} is writable"


def _registry() -> str:
    from deepform_dagster.pipeline import settings

    model = settings.champion_model()
    return f"the champion loads: {model.name} {model.version}"


def _fcc() -> str:
    from deepform_dagster.pipeline import settings
    from deepform_dagster.sources.fcc.probe import probe

    return probe(settings.home())
