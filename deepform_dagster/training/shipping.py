"""Rebuilds the model that ships in the package.

python -m deepform_dagster.training.shipping MANIFEST PDFS
"""

import hashlib
import shutil
from pathlib import Path

import typer

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.model import SHIPPED_FOLDER
from deepform_dagster.reading.page import Page
from deepform_dagster.reading.pdf import read_file, read_pdf
from deepform_dagster.workers import Failure, map_files
from deepform_dagster.workshop.labels.files import find_files
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.labels.manifests import read_manifests
from deepform_dagster.workshop.recipe import train_model


def read_examples(manifest: Path, pdfs: Path) -> list[Example]:
    """The labelled files that are in the folder, with no stored state."""
    labels = read_manifests([manifest])
    paths = find_files(labels, pdfs).found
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


def main(manifest: Path, pdfs: Path) -> None:
    trained = train_model(read_examples(manifest, pdfs))
    shutil.rmtree(SHIPPED_FOLDER, ignore_errors=True)
    trained.model.save(SHIPPED_FOLDER)
    typer.echo(f"Wrote {trained.model.version} to {SHIPPED_FOLDER}")
    for measure, percent in trained.report.scores.items():
        typer.echo(f"{measure:28}{percent:6.1f}")


if __name__ == "__main__":
    typer.run(main)
