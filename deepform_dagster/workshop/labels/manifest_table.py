"""Labels as the lake stores them."""

import json
from collections.abc import Iterable

import pyarrow as pa

from deepform_dagster.schema.kinds import Section
from deepform_dagster.schema.labels import LABEL_MANIFEST
from deepform_dagster.workshop.labels.label import Label
from deepform_dagster.workshop.labels.manifests import label_record


def labels_to_table(labels: Iterable[Label]) -> pa.Table:
    return LABEL_MANIFEST.from_rows(
        {
            **label_record(label),
            **label.values,
            "known_fields": " ".join(label.values),
            "documents": json.dumps(label.sections),
            "main": label.main,
        }
        for label in labels
    )


def labels_from_table(table: pa.Table) -> list[Label]:
    return [
        Label(
            row["file_id"],
            {field: row[field] for field in row["known_fields"].split()},
            tuple(Section(*section) for section in json.loads(row["documents"])),
            row["main"],
            row["year"],
            row["url"],
            row["fold"],
            row["family"],
            row["is_scanned"],
            row["own_num"],
        )
        for row in table.to_pylist()
    ]
