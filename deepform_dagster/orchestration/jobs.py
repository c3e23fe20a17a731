"""The jobs. One job cannot mix ways of partitioning, so each row of the graph has its own."""

from typing import Any

import dagster as dg

from deepform_dagster.pipeline.plan import config_of as config_of

_FROM_READING = ["ocr_pages", "token_parquet", "extracted_documents"]
_FROM_DOWNLOAD = ["filing_pdfs", *_FROM_READING]
ASSETS_TO_FINISH = {
    "catch_up": _FROM_DOWNLOAD,
    "read_fetched": _FROM_READING,
    "reextract": ["extracted_documents"],
}
_RELEASE = dg.AssetSelection.groups("release")
_LINKING = ["facility_table", "fec_tables", "sponsors"]
_TRAINING = ["label_manifest", "training_tokens", "token_vocabulary", "labeled_tokens"]


def _job(name: str, assets: list[str], description: str) -> Any:
    return dg.define_asset_job(name, dg.AssetSelection.assets(*assets), description=description)


ingest = _job(
    "ingest", ["fcc_filings", *_FROM_DOWNLOAD], "Lists, fetches, reads and extracts days."
)
catch_up = _job("catch_up", _FROM_DOWNLOAD, "Finishes days that are already listed.")
read_fetched = _job("read_fetched", _FROM_READING, "Reads and extracts, and asks no source.")
reextract = _job("reextract", ["extracted_documents"], "Runs the champion on stored tokens.")
make_searchable = _job("make_searchable", ["searchable_pdfs"], "Makes searchable copies of scans.")
link = _job("link", _LINKING, "Links sponsors, and finds which election years there are.")
release = dg.define_asset_job("release", _RELEASE, description="Publishes election years.")
# For the `deepform` command, which has just linked the sponsors.
release_alone = dg.define_asset_job("release", _RELEASE - dg.AssetSelection.assets(*_LINKING))
train = _job("train", [*_TRAINING, "trained_model"], "Reads a manifest and trains on all labels.")
retrain = _job("retrain", ["trained_model"], "Trains on the labels and corrections in the lake.")
list_stations = _job("list_stations", ["fcc_stations"], "Asks the FCC which stations there are.")
walk_station = _job("walk_station", ["station_filings"], "Lists a station's folder of one year.")

JOBS = [
    ingest,
    catch_up,
    read_fetched,
    reextract,
    make_searchable,
    link,
    release,
    train,
    retrain,
    list_stations,
    walk_station,
]
