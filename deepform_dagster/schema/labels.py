"""The tables of the training row."""

from deepform_dagster.schema.documents import FIELD_COLUMNS, FILE_ID
from deepform_dagster.schema.table import Column, Table

LABEL_MANIFEST = Table(
    "label_manifest",
    "One row per labelled file, from all the manifests.",
    (
        FILE_ID,
        Column("year", "integer", "The election year."),
        *FIELD_COLUMNS,
        Column(
            "known_fields",
            "text",
            "The labelled fields, with spaces between. One of these that is null is not printed; "
            "any other is unknown.",
        ),
        Column("documents", "text", "JSON list of `[first_page, last_page, kind]`."),
        Column("main", "integer", "Which of `documents` the fields describe, from 0."),
        Column("url", "text", "Where the PDF can be downloaded."),
        Column("fold", "integer", "The file's cross-validation fold."),
        Column("family", "text", "The traffic system that printed it."),
        Column("is_scanned", "boolean", "Its main document is a picture or has unusable text."),
    ),
)
