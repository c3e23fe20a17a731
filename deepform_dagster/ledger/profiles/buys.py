"""Gives each buy its party, office and race."""

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.files import conformed
from deepform_dagster.ledger.references import References
from deepform_dagster.schema.sponsors import SIDES


def describe_buys(
    buys: pa.Table, documents: pa.Table, profiles: pa.Table, references: References
) -> pa.Table:
    """Gives SIDES for the buys."""
    keys = [
        pc.binary_join_element_wise(table["sponsor_id"], table["election_year"], " ")
        for table in (buys, profiles)
    ]
    return conformed(profiles.take(pc.index_in(keys[0], keys[1].combine_chunks())), SIDES)
