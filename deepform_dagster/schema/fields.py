"""The fields that are read from a document. A field added here reaches every table and page."""

from typing import Literal, NamedTuple

from deepform_dagster.schema.kinds import BILLS, FORMS, KINDS
from deepform_dagster.schema.table import Column, ColumnType

ValueType = Literal[
    "amount", "date", "identifier", "name", "station", "revision", "product", "estimate"
]

_COLUMN_TYPES: dict[ValueType, ColumnType] = {"amount": "money", "date": "date"}
_NOT_FORMS = tuple(kind for kind in KINDS if kind not in FORMS)
_BILLS = (*BILLS, "other")


class Field(NamedTuple):
    name: str
    type: ValueType  # the sort of text that can state it
    title: str  # as a person calls it
    description: str
    kinds: tuple[str, ...] = KINDS  # those that can print it

    @property
    def column(self) -> Column:
        return Column(self.name, _COLUMN_TYPES.get(self.type, "text"), self.description)


DECLARED_FIELDS = (
    Field(
        "station",
        "station",
        "Station",
        "Call sign or channel code, without `-TV` or a market name. Radio keeps its band, a cable "
        "system is its syscode, and several are joined by `+`.",
    ),
    Field(
        "contract_num",
        "identifier",
        "Contract number",
        "The issuer's number for the buy, without revision. On an invoice, the order it bills.",
    ),
    Field(
        "linked_num",
        "identifier",
        "Linked number",
        "The other party's number for the same buy.",
        _NOT_FORMS,
    ),
    Field(
        "invoice_num",
        "identifier",
        "Invoice number",
        "The invoice's number, with its suffix.",
        _BILLS,
    ),
    Field("advertiser", "name", "Advertiser", "The sponsor as printed, without an account code."),
    Field("agency", "name", "Agency", "The buying agency. Blank for a direct buy."),
    Field(
        "flight_from",
        "date",
        "Flight start",
        "First day of the flight, else of the billing period.",
    ),
    Field("flight_to", "date", "Flight end", "Last day of the flight, else of the billing period."),
    Field(
        "gross_amount",
        "amount",
        "Gross",
        "Grand total in dollars before commission. Credits are < 0.",
        _NOT_FORMS,
    ),
    Field(
        "net_amount",
        "amount",
        "Net",
        "Grand total in dollars after the agency's commission.",
        _NOT_FORMS,
    ),
    Field(
        "revision_num",
        "revision",
        "Revision number",
        "The revision or version number, in digits.",
        _NOT_FORMS,
    ),
    Field(
        "revision_date",
        "date",
        "Revision date",
        "The day the document was last revised, else printed.",
    ),
    Field(
        "billing_from", "date", "Billing start", "First day of an invoice's billing period.", _BILLS
    ),
    Field("billing_to", "date", "Billing end", "Last day of an invoice's billing period.", _BILLS),
    Field(
        "product",
        "product",
        "Product",
        "The product line, which often names the race or the issue.",
        _NOT_FORMS,
    ),
    Field(
        "estimate_num",
        "estimate",
        "Estimate number",
        "The agency's estimate number for the buy.",
        _NOT_FORMS,
    ),
)
FIELDS = tuple(field.name for field in DECLARED_FIELDS)
FIVE_FIELDS = ("contract_num", "advertiser", "flight_from", "flight_to", "gross_amount")
FIELD_COLUMNS = tuple(field.column for field in DECLARED_FIELDS)
FIELD_TYPES = {column.name: column.type for column in FIELD_COLUMNS}
FIELD_TITLES = {field.name: field.title for field in DECLARED_FIELDS}
TYPE_OF_FIELD = {field.name: field.type for field in DECLARED_FIELDS}
FIELDS_OF_KIND = {
    kind: frozenset(field.name for field in DECLARED_FIELDS if kind in field.kinds)
    for kind in KINDS
}
