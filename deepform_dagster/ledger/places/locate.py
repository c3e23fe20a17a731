"""Gives each document its station's place."""

import pyarrow as pa

from deepform_dagster.ledger.files import conformed
from deepform_dagster.ledger.references import References
from deepform_dagster.schema.places import PLACES


def locate(documents: pa.Table, references: References) -> pa.Table:
    """Gives PLACES for documents, which may have their listing's columns or only `station`."""
    return conformed(documents, PLACES)
