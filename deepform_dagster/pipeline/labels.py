"""Label manifests in the lake, and the labeled files that they describe."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import multimode
from typing import NamedTuple

import pyarrow as pa

from deepform_dagster import samples
from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.pipeline import reading, settings
from deepform_dagster.pipeline.stage import Progress, no_progress, text_column
from deepform_dagster.reading.pdf import read_file
from deepform_dagster.schema.labels import LABEL_MANIFEST
from deepform_dagster.schema.lake import MANIFESTS, TRAINING_FILES
from deepform_dagster.sources.folder import path_as_text
from deepform_dagster.workshop.labels.files import (
    download_labeled_files,
    find_labeled_files,
    is_token_file,
)
from deepform_dagster.workshop.labels.label import Example, Label
from deepform_dagster.workshop.labels.manifest_table import labels_from_table, labels_to_table
from deepform_dagster.workshop.labels.manifests import Manifest, combine_manifests, filled_in
from deepform_dagster.workshop.own_numbers import with_number_placed

SAMPLES = "samples"


class LabelSource(NamedTuple):
    name: str  # its partition
    path: str
    pdfs: str | None  # None: download them from the manifest's URLs


def label_source(path: Path, pdfs: Path | None) -> LabelSource:
    """Names a manifest after its path, so that reading it again replaces only its own labels."""
    path = path.expanduser().resolve()
    words = re.sub(r"[^a-z0-9]+", "-", f"{path.parent.name} {path.stem}".lower()).strip("-")
    name = f"{words[-40:]}-{sha256_of(path_as_text(path).encode())[:6]}".lstrip("-")
    folder = str(pdfs.expanduser().resolve()) if pdfs else None
    return LabelSource(SAMPLES if path == samples.LABELS.resolve() else name, str(path), folder)


def known_source(lake: Lake, name: str) -> LabelSource:
    rows = lake.table(MANIFESTS).read({"name": [name]}).to_pylist()
    if not rows and name != SAMPLES:
        raise DeepformError(f"no manifest is known as {name!r}: give its path in the run's config")
    return LabelSource(**rows[-1]) if rows else label_source(samples.LABELS, samples.FOLDER)


def manifest_names(lake: Lake) -> list[str]:
    """Lists the manifests, the most recently read first."""
    return list(dict.fromkeys(lake.table(MANIFESTS).read()["name"].to_pylist()[::-1]))


def read_manifest(source: LabelSource) -> Manifest:
    """Reads a manifest and writes nothing, so that a wrong name or path is refused early."""
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", source.name, re.ASCII):
        raise DeepformError(f"a manifest's name holds letters, digits and - only: {source.name!r}")
    if source.pdfs and not Path(source.pdfs).is_dir():
        raise DeepformError(f"no such folder: {source.pdfs}")
    return combine_manifests([Path(source.path)])


def store_labels(lake: Lake, source: LabelSource, labels: list[Label]) -> pa.Table:
    table = labels_to_table(labels)
    lake.table(LABEL_MANIFEST, partition=source.name).replace(table)
    lake.table(MANIFESTS).append(MANIFESTS.from_rows([source._asdict()]))
    return table


def read_labeled_files(lake: Lake, name: str, progress: Progress = no_progress) -> pa.Table:
    """Reads a manifest's files into tokens, unless ingest or another manifest already has."""
    labels, pdfs = _labels(lake, name), known_source(lake, name).pdfs
    if pdfs:
        located = find_labeled_files(labels, Path(pdfs))
    else:
        located = download_labeled_files(
            labels, settings.cache_folder() / "downloads", settings.home()
        )
    errors, hashes, token_files = dict(located.missing), {}, {}
    for file_id, path in located.found.items():
        try:
            data = read_file(path)
        except (DeepformError, OSError) as error:
            errors[file_id] = str(error)
            continue
        hashes[file_id] = sha256_of(data) if is_token_file(path) else lake.put_pdf(data)
        if is_token_file(path):
            token_files[hashes[file_id]] = path
    sha256s = text_column(list(hashes.values()))
    reading.read_files(lake, sha256s, progress, lambda s: token_files.get(s) or lake.get_pdf(s))
    outcomes = reading.STAGE.outcomes(lake, sha256s)
    errors |= zip(hashes, outcomes["error"].to_pylist(), strict=True)
    files = TRAINING_FILES.from_rows(
        {"file_id": each.file_id, "sha256": hashes.get(each.file_id), "error": errors[each.file_id]}
        for each in labels
    )
    lake.table(TRAINING_FILES, partition=name).replace(files)
    return files


def commonest_error(lake: Lake, names: Sequence[str]) -> str | None:
    """Finds the commonest reason that these manifests' files could not be read."""
    files = (lake.table(TRAINING_FILES, partition=name).read() for name in names)
    errors = (error for each in files for error in each["error"].drop_null().to_pylist())
    return next(iter(multimode(errors)), None)


def labels_by_hash(
    lake: Lake, names: Sequence[str], first: dict[str, Label] | None = None
) -> dict[str, Label]:
    """Merges each file's labels. The first wins, and the others fill in what is unknown."""
    found = dict(first or {})
    for name in names:
        files = lake.table(TRAINING_FILES, partition=name).read().to_pylist()
        hashes = {row["file_id"]: row["sha256"] for row in files if not row["error"]}
        for label in _labels(lake, name):
            if sha256 := hashes.get(label.file_id):
                found[sha256] = filled_in(found[sha256], label) if sha256 in found else label
    return found


def iter_examples(lake: Lake, labels: dict[str, Label]) -> Iterator[Example]:
    for sha256, pages in reading.iter_pages(lake, list(labels)):
        label = labels[sha256]
        if any(section.last_page > len(pages) for section in label.sections):
            label = replace(label, sections=(), main=0)  # they describe some other copy
        label = with_number_placed(label, pages) if label.own_num else label
        yield Example(label, pages, sha256, lake.pdf_path(sha256, settings.cache_folder()))


def _labels(lake: Lake, name: str) -> list[Label]:
    return labels_from_table(lake.table(LABEL_MANIFEST, partition=name).read())
