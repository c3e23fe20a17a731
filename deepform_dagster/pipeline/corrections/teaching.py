"""The record as training labels. A value that nobody has checked is never taught."""

from collections.abc import Iterator

from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import settings
from deepform_dagster.pipeline.corrections.overlay import ReviewedFile, load_files
from deepform_dagster.pipeline.corrections.record import in_force, table
from deepform_dagster.pipeline.corrections.reviews import section_of
from deepform_dagster.pipeline.reading import iter_pages
from deepform_dagster.schema.kinds import Section
from deepform_dagster.schema.table import Row
from deepform_dagster.values import Value
from deepform_dagster.workshop.labels.label import Example, Label


def labels(lake: Lake) -> dict[str, Label]:
    """Makes a label of each reviewed file's main document, by the file's hash."""
    found = {}
    for file in _reviewed_files(lake):
        sections = tuple(map(section_of, file.documents))
        main = next(index for index, row in enumerate(file.documents) if row["is_main"])
        values = _values(file, file.documents[main])
        if file.review.splits or all(map(file.review.is_accepted, sections)):
            found[file.sha256] = Label(_file_id(file), values, sections, main)
        elif values:
            found[file.sha256] = Label(_file_id(file), values)
    return found


def later_examples(lake: Lake) -> Iterator[Example]:
    """Each reviewed document that is not its file's main one, as if it were a file of its own."""
    wanted = {
        file.sha256: (file, rows)
        for file in _reviewed_files(lake)
        if (rows := [row for row in file.documents if not row["is_main"] and _values(file, row)])
    }
    for sha256, pages in iter_pages(lake, sorted(wanted)):
        file, rows = wanted[sha256]
        for row in rows:
            own = pages[row["first_page"] - 1 : row["last_page"]]
            name = f"{_file_id(file)}#{row['first_page']}"
            label = Label(name, _values(file, row), (Section(1, len(own), row["kind"]),))
            yield Example(label, own, sha256, lake.pdf_path(sha256, settings.cache_folder()))


def _reviewed_files(lake: Lake) -> list[ReviewedFile]:
    record = table(lake).read()
    sha256s = in_force(record)["sha256"].drop_null().unique().to_pylist()
    return list(load_files(lake, record, sha256s).values())


def _values(file: ReviewedFile, document: Row) -> dict[str, Value | None]:
    return file.review.taught(section_of(document))


def _file_id(file: ReviewedFile) -> str:
    return str((file.review.values or file.review.splits)[-1]["file_id"])
