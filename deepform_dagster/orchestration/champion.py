"""Tells Dagster which model is the champion."""

import dagster as dg

_ASSET = dg.AssetKey("trained_model")
_DATA_VERSION = "dagster/data_version"
# Without these, the UI calls the shipped model stale because no vocabulary has been made.
_FROM_NO_LABELS = {
    "dagster/code_version": "none",
    "dagster/input_data_version/token_vocabulary": "NULL",
    "dagster/input_event_pointer/token_vocabulary": "NULL",
}


def record_champion(instance: dg.DagsterInstance, model_version: str) -> None:
    """Records a champion that no run made: the shipped model, or one promoted by hand.

    The web UI then shows what an earlier champion extracted as out of date.
    """
    last = instance.get_latest_materialization_event(_ASSET)
    made = last.asset_materialization if last else None
    if not made or (made.tags or {}).get(_DATA_VERSION) != model_version:
        tags = _FROM_NO_LABELS | {_DATA_VERSION: model_version}
        instance.report_runless_asset_event(
            dg.AssetMaterialization(_ASSET, f"The champion is {model_version}.", tags=tags)
        )
