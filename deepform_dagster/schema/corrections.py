"""What people decided on the review page."""

from deepform_dagster.schema.documents import DOCUMENTS
from deepform_dagster.schema.table import Column, Table

# A document is accepted once a person has vouched for these. The list never grows, so that a new
# field does not take back the acceptances that were recorded without it.
FIELDS_OF_AN_ACCEPTANCE = frozenset(
    {"station", "contract_num", "linked_num", "invoice_num", "advertiser", "agency"}
    | {"flight_from", "flight_to", "billing_from", "billing_to"}
    | {"gross_amount", "net_amount", "revision_num", "revision_date"}
)

CORRECTIONS = Table(
    "corrections",
    "One row per value that a person set or confirmed. Rows are only ever added.",
    (
        Column("change_id", "text", "Shared by the rows saved together. They are undone together."),
        Column("changed_at", "datetime", "When it was saved."),
        Column("reviewer", "text", "Who saved it."),
        Column(
            "action",
            "text",
            "`correct`, `confirm` (one field), `accept` (the document), `label` (for training "
            "only), `split`, `set_aside` (the field's corrections on those pages, which have "
            "joined another document), `sponsor` or `undo`.",
        ),
        Column("sha256", "text", "The file. Blank for a sponsor."),
        Column("file_id", "text", "The file's id at the time."),
        Column("first_page", "integer", "The document's first page."),
        Column("last_page", "integer", "The document's last page."),
        Column("kind", "text", "The document's kind."),
        Column("field", "text", "The field, or for a sponsor, the spelling."),
        Column("old_value", "text", "The value before."),
        Column("new_value", "text", "The value after. Blank means that none is printed."),
        Column("page", "integer", "The page on which the new value is printed."),
        Column("box", "text", "Where on that page."),
        Column(
            "basis_id",
            "text",
            "The rows of `reviewed_documents` that the person worked from. For a spelling that "
            "only went along with its sponsor, the change that had given it to that sponsor.",
        ),
        Column("undoes", "text", "The change that an undo takes back."),
    ),
)

REVIEWED_DOCUMENTS = Table(
    "reviewed_documents",
    "A file's documents as a person saw them, for when a later model splits it differently.",
    (Column("basis_id", "text", "Shared by the documents of one file."), *DOCUMENTS.columns),
)
