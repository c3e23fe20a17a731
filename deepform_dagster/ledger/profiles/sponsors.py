"""Gives each sponsor its type, party, candidate and race."""

import pyarrow as pa

from deepform_dagster.ledger.files import conformed, query
from deepform_dagster.ledger.references import References
from deepform_dagster.schema.sponsors import PROFILES


def profile_sponsors(documents: pa.Table, spellings: pa.Table, references: References) -> pa.Table:
    """Gives PROFILES for every year in which a sponsor has a document or a buy."""
    named = query(
        """
        SELECT DISTINCT sponsor_id, sponsor, fec_committee_id, fec_candidate_id,
            unnest([documents.election_year, coalesce(buy_election_year, documents.election_year)])
                AS election_year
        FROM documents JOIN spellings USING (sponsor_id) ORDER BY ALL
        """,
        documents=documents.select(["sponsor_id", "election_year", "buy_election_year"]),
        spellings=spellings,
    )
    return conformed(named, PROFILES)
