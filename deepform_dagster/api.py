"""The Python interface."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from deepform_dagster.sources.folder import Paths


def extract(paths: "Paths", *, jobs: int | None = None, model: str | None = None) -> "pd.DataFrame":
    """The `documents` table for PDFs, ZIPs or folders. A file that is not read is an error row."""
    return extract_tables(paths, jobs=jobs, model=model)[0]


def extract_tables(
    paths: "Paths", *, jobs: int | None = None, model: str | None = None
) -> tuple["pd.DataFrame", "pd.DataFrame"]:
    """`documents` and `line_items`. Amounts are `Decimal` and dates are `date`."""
    from deepform_dagster.extraction.files import extract_files
    from deepform_dagster.sources.folder import find_files

    with find_files(paths) as files:
        documents, line_items = extract_files(files, model_folder(model), jobs)
    return documents.to_pandas(), line_items.to_pandas()


def load(table: str, year: int | str | None = None) -> "pd.DataFrame":
    """A table of the release, for one election year or for all.

    Amounts are floats and dates are datetimes. A blank leaves integers and flags as they are.
    """
    import pandas as pd
    import pyarrow as pa

    from deepform_dagster.pipeline.queries import released_table

    rows = released_table(table, year)
    frame: pd.DataFrame = rows.cast(
        pa.schema(
            field.with_type(pa.float64()) if pa.types.is_decimal(field.type) else field
            for field in rows.schema
        )
    ).to_pandas(date_as_object=False)
    for field, column in zip(rows.schema, rows.columns, strict=True):
        if pa.types.is_decimal(field.type):
            frame[field.name] = frame[field.name].round(field.type.scale)
        elif column.null_count and field.type in (pa.int64(), pa.bool_()):
            frame[field.name] = frame[field.name].astype(
                "Int64" if field.type == pa.int64() else "boolean"
            )
    return frame


def model_folder(model: str | None) -> Path:
    """The shipped model, a folder that holds one, or one in the registry."""
    from deepform_dagster.models.model import CARD, SHIPPED_FOLDER

    if model is None:
        return SHIPPED_FOLDER
    if (Path(model) / CARD).is_file():
        return Path(model)
    from deepform_dagster.pipeline.settings import registered_model_folder

    return registered_model_folder(model)
