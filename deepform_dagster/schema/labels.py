"""The tables of the training row."""

from deepform_dagster.schema.documents import FILE_ID
from deepform_dagster.schema.fields import FIELD_COLUMNS, FIELDS
from deepform_dagster.schema.table import Column, Table

LABEL_MANIFEST = Table(
    "label_manifest",
    "One row per labeled file, from all the manifests.",
    (
        FILE_ID,
        Column("year", "integer", "The election year."),
        *FIELD_COLUMNS,
        Column(
            "known_fields",
            "text",
            "The labeled fields, with spaces between. One of these that is null is not printed; "
            "any other is unknown.",
        ),
        Column("documents", "text", "JSON list of `[first_page, last_page, kind]`."),
        Column("main", "integer", "Which of `documents` the fields describe, from 0."),
        Column("own_num", "text", "The document's own number: its order's or its invoice's."),
        Column("url", "text", "Where the PDF can be downloaded."),
        Column("fold", "integer", "The file's cross-validation fold."),
        Column("family", "text", "The traffic system that printed it."),
        Column("is_scanned", "boolean", "Its main document is a picture or has unusable text."),
    ),
)

_TOK_ID = Column("tok_id", "integer", "The term's rank in the vocabulary, from 1; 0 if not in it.")

TOKEN_VOCABULARY = Table(
    "token_vocabulary",
    "One row per term, for the terms that occur in the most files.",
    (_TOK_ID, Column("term", "text", "A token in capitals, with every digit written as 0.")),
)

LABELED_TOKENS = Table(
    "labeled_tokens",
    "One row per token of a labeled file.",
    (
        FILE_ID,
        Column("page", "integer", "The token's page, from 1."),
        *(
            Column(name, "number", f"Its {edge} edge, in points from the upright page's top left.")
            for name, edge in {"x0": "left", "y0": "top", "x1": "right", "y1": "bottom"}.items()
        ),
        Column("token", "text", "The word as printed."),
        _TOK_ID,
        Column("length", "integer", "Its number of characters."),
        Column("digitness", "number", "The share of its characters that are digits."),
        Column("is_dollar", "boolean", "It is an amount, with a dollar sign or cents."),
        Column("log_amount", "number", "ln(1 + its size as an amount), or 0 if it is not one."),
        *(
            Column(
                field,
                "number",
                f"Best match with `{field}`, 0 to 1, over the runs of tokens that include it. "
                "Null where the field is unknown.",
            )
            for field in FIELDS
        ),
        Column("label", "text", "The field whose best-matching run it is part of, if any."),
    ),
)
