"""The files that are never filings: what operating systems leave behind, and our own outputs."""

import re

HOME_MARK = "lake/format.json"
IN_A_HOME = frozenset(
    {"cache", "dagster", "fcc", "fec", "labels", "lake", "mlflow", "release", "searchable"}
    | {"replaced", "sponsor-overrides.csv", "stations"}
)
RELEASE_MARKS = frozenset({"datapackage.json", "data-dictionary.md"})
OUR_CSV_START = b'"file_id",'  # of what `deepform extract` writes

_LITTER = re.compile(
    r"""
    (^|/) (\. | ~\$ | __MACOSX(/|$) | \$RECYCLE\.BIN(/|$))  # hidden, or an open document's lock
    | (^|/) (thumbs\.db | ehthumbs\.db | desktop\.ini | Icon\r) $
    | (:Zone\.Identifier | \.crdownload | \.part) $  # a download's note, or one under way
    | \.(jsonl | parquet) $  # our tables and label manifests
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_litter(relative_path: str) -> bool:
    return bool(_LITTER.search(relative_path))
