"""Rebuilds the model that ships in the package.

python -m deepform_dagster.training.shipping MANIFEST PDFS [MANIFEST PDFS]...
"""

import hashlib
import shutil
from pathlib import Path

import typer

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.model import SHIPPED_FOLDER, Model
from deepform_dagster.reading.page import Page
from deepform_dagster.reading.pdf import read_file, read_pdf
from deepform_dagster.workers import Failure, map_files
from deepform_dagster.workshop.labels.files import find_labeled_files
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.labels.manifests import read_manifests
from deepform_dagster.workshop.recipe import train_model


def read_examples(manifests: list[Path], folders: list[Path]) -> list[Example]:
    """Reads the labeled files that are in these folders, with no stored state."""
    labels = read_manifests(manifests)
    paths = {
        key: path
        for each in folders
        for key, path in find_labeled_files(labels, each).found.items()
    }
    results = dict(map_files(_read, paths.values()))
    examples = []
    for label in labels:
        if path := paths.get(label.file_id):
            result = results[path]
            if isinstance(result, Failure):
                raise DeepformError(f"{path}: {result.cause}")
            examples.append(Example(label, *result, path))
    return examples


def _read(path: Path) -> tuple[list[Page], str]:
    data = read_file(path)
    return read_pdf(data), hashlib.sha256(data).hexdigest()


def ship(model: Model) -> None:
    shutil.rmtree(SHIPPED_FOLDER, ignore_errors=True)
    model.save(SHIPPED_FOLDER)
    typer.echo(f"Wrote {model.version} to {SHIPPED_FOLDER}")


def main(manifests_and_pdfs: list[Path]) -> None:
    if len(manifests_and_pdfs) % 2:
        raise typer.BadParameter("give each manifest with its folder of PDFs")
    trained = train_model(read_examples(manifests_and_pdfs[::2], manifests_and_pdfs[1::2]))
    ship(trained.model)
    for measure, percent in trained.report.scores.items():
        typer.echo(f"{measure:28}{percent:6.1f}")


if __name__ == "__main__":
    typer.run(main)
