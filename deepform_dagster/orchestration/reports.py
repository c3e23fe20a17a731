"""The metadata and checks that assets have in common."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import dagster as dg
import pyarrow as pa

from deepform_dagster.lake.lake import sha256_of
from deepform_dagster.lake.shards import ShardedTable
from deepform_dagster.pipeline.status import Account
from deepform_dagster.schema.table import Table

if TYPE_CHECKING:
    Result = dg.MaterializeResult[None]
else:  # Dagster refuses the subscript on an asset that has checks
    Result = dg.MaterializeResult

PREVIEW_ROWS = 5

_DESCRIPTIONS = {
    "schema": "The rows have the declared columns and types, and no blank where one is required.",
    "accounted_for": "Every file ended as an output or as a recorded failure.",
    "nothing_to_retry": "No file failed for a reason that may pass, such as a killed worker.",
    "nothing_waiting": "Every listed file has been read, or has a recorded failure.",
    "has_rows": "The public table has been fetched, and has rows.",
    "labels_readable": "Every label could be read as a value of its field's type.",
    "labels_have_files": "Every label has a file that could be read.",
    "labels_found": "Most labeled values are found among their files' tokens.",
    "accuracy_floor": "The model gets most of the five main fields right on held-out filings.",
}


def checks(asset: str, *names: str) -> list[dg.AssetCheckSpec]:
    return [dg.AssetCheckSpec(name, asset=asset, description=_DESCRIPTIONS[name]) for name in names]


def columns(table: Table) -> dict[str, Any]:
    declared = [dg.TableColumn(c.name, c.type, c.description) for c in table.columns]
    return {"dagster/column_schema": dg.TableSchema(declared)}


def preview(rows: pa.Table, names: Sequence[str] | None = None) -> dg.TableMetadataValue:
    """Shows the first rows as a table and not as Markdown, so that a PDF's text stays text."""
    shown = rows.select(names or rows.column_names)[:PREVIEW_ROWS]
    records = [
        dg.TableRecord({name: "" if value is None else str(value) for name, value in row.items()})
        for row in shown.to_pylist()
    ]
    schema = dg.TableSchema([dg.TableColumn(name) for name in shown.column_names])
    return dg.MetadataValue.table(records, schema)


def data_version(table: ShardedTable) -> dg.DataVersion:
    return dg.DataVersion(sha256_of(table.version().encode())[:12])


def selected(
    context: dg.AssetExecutionContext, results: Iterable[Result | dg.AssetCheckResult]
) -> Iterator[Result | dg.AssetCheckResult]:
    """Passes on the results that were asked for, from a step that makes several assets at once."""
    checks = {(key.asset_key, key.name) for key in context.selected_asset_check_keys}
    for each in results:
        if isinstance(each, dg.AssetCheckResult):
            if (each.asset_key, each.check_name) in checks:
                yield each
        elif each.asset_key in context.selected_asset_keys:
            yield each


def warning(name: str, passed: bool, asset: str | None = None, **facts: Any) -> dg.AssetCheckResult:
    severity = dg.AssetCheckSeverity.WARN
    return dg.AssetCheckResult(
        passed=passed, check_name=name, asset_key=asset, severity=severity, metadata=facts
    )


def account_checks(account: Account, asset: str | None = None) -> list[dg.AssetCheckResult]:
    return [
        dg.AssetCheckResult(
            passed=account.unaccounted == 0,
            check_name="accounted_for",
            asset_key=asset,
            metadata={"unaccounted": account.unaccounted},
        ),
        warning("nothing_to_retry", account.to_retry == 0, asset, to_retry=account.to_retry),
    ]


def schema_check(
    tables: Iterable[pa.Table], schema: pa.Schema, required: Sequence[str], asset: str | None = None
) -> dg.AssetCheckResult:
    faults: set[str] = set()
    for table in tables:
        found = {field.name: field.type for field in table.schema}
        faults |= {f"{f.name} is not {f.type}" for f in schema if found.get(f.name) != f.type}
        faults |= {f"{c} has blanks" for c in required if c in found and table[c].null_count}
    return dg.AssetCheckResult(
        passed=not faults,
        check_name="schema",
        asset_key=asset,
        metadata={"faults": "; ".join(sorted(faults))},
    )
