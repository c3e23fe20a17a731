"""What a release holds and how it differs from the last, for the end of a run and for Dagster."""

import pyarrow as pa

from deepform_dagster.ledger.arrow import query
from deepform_dagster.ledger.build import Ledger
from deepform_dagster.pipeline.release_folder import ReleaseFolder
from deepform_dagster.publishing.summary import Coverage
from deepform_dagster.schema.doubts import Doubt, doubts_in
from deepform_dagster.schema.ledger import BUYS
from deepform_dagster.schema.table import Row

_NAMES_KEPT = 3
_CAUSES_KEPT = 10

_CAUSES = f"""
select error as cause, count(*) as files, min(file_name, {_NAMES_KEPT}) as names
from documents left join listing using (file_id) where error is not null
group by error order by files desc, cause limit {_CAUSES_KEPT}
"""
_COMPARED = ["buy_id", "amount", "is_cancelled"]
_DIFFERENCES = """
select count(*) filter (old.buy_id is null) as new,
    count(*) filter (new.amount > old.amount) as increased,
    count(*) filter (new.amount < old.amount and new.is_cancelled <= old.is_cancelled) as reduced,
    count(*) filter (new.is_cancelled > old.is_cancelled) as cancelled,
    count(*) filter (new.buy_id is null) as removed,
    (coalesce(sum(new.amount), 0) - coalesce(sum(old.amount), 0))::double as dollars
from earlier old full join buys new on old.buy_id = new.buy_id
"""


def summary_of(ledger: Ledger, coverage: Coverage, listing: pa.Table) -> Row:
    documents = ledger.documents.select(["file_id", "error"])
    names = listing.select(["file_id", "file_name"])
    doubted = ledger.documents.select(["file_id", "doubts"]).drop_null().to_pylist()
    overwritten = {r["file_id"] for r in doubted if Doubt("overwritten") in doubts_in(r["doubts"])}
    return coverage._asdict() | {
        "documents": documents["error"].null_count,
        "buys": ledger.buys.num_rows,
        "failures": query(_CAUSES, documents=documents, listing=names).to_pylist(),
        "overwritten": len(overwritten),
        "overwritten_ids": sorted(overwritten)[:_NAMES_KEPT],
    }


def differences(ledger: Ledger, published: ReleaseFolder) -> Row | None:
    """Counts the buys that differ from those published. Gives None if that cannot be told."""
    earlier: pa.Table | None = published.read(BUYS, _COMPARED)
    if earlier is None or 0 < len(earlier) == earlier["amount"].null_count:
        return None
    [counts] = query(_DIFFERENCES, earlier=earlier, buys=ledger.buys.select(_COMPARED)).to_pylist()
    return dict(counts)
