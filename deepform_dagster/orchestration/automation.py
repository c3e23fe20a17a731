"""The nightly schedule, and the sensors that keep the release up to date."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg

from deepform_dagster.lake.lake import sha256_of
from deepform_dagster.orchestration import jobs
from deepform_dagster.orchestration.champion import record_champion
from deepform_dagster.orchestration.partitions import MANIFESTS, add_keys, range_tags, tags_of
from deepform_dagster.orchestration.resources import Models, Storage
from deepform_dagster.orchestration.runs import is_running
from deepform_dagster.pipeline import corrections, labels, listing, plan, release
from deepform_dagster.pipeline.builds import last_builds
from deepform_dagster.pipeline.current import lake_version
from deepform_dagster.sources.fcc.times import EASTERN, eastern_day

REVIEW_PAUSE = timedelta(hours=1)  # training waits for a pause, not for each correction

_ON = dg.DefaultSensorStatus.RUNNING
_INGESTING = (jobs.ingest, jobs.catch_up, jobs.read_fetched, jobs.reextract)
_MANIFEST_SUFFIXES = (".jsonl", ".csv", ".tsv")


@dg.schedule(job=jobs.ingest, cron_schedule="0 3 * * *", execution_timezone=EASTERN.key)
def nightly(
    context: dg.ScheduleEvaluationContext, storage: Storage, models: Models
) -> Iterator[dg.RunRequest]:
    """Lists the last three days at the FCC again, with any missed, and finishes failed ones."""
    lake = storage.lake()
    days = listing.nightly_days(lake, eastern_day(context.scheduled_execution_time))
    for work in plan.to_ingest("fcc", days):
        yield dg.RunRequest(f"list {work.keys[0]}", work.config, range_tags(work.keys))
    for work in plan.to_finish(lake, models.champion_version(), datetime.now(UTC)):
        assets = [dg.AssetKey(name) for name in jobs.ASSETS_TO_FINISH[work.job]]
        yield dg.RunRequest(
            f"finish {work.keys[0]}", asset_selection=assets, tags=range_tags(work.keys)
        )


@dg.sensor(job=jobs.ingest, minimum_interval_seconds=30, default_status=_ON)
def drop_folder(storage: Storage) -> dg.RunRequest | dg.SkipReason:
    """Ingests the PDFs that appear in DEEPFORM_DROP_FOLDER."""
    folder = storage.drop_folder
    if not folder.startswith("s3://"):
        Path(folder).expanduser().mkdir(parents=True, exist_ok=True)
    source = storage.source(folder)
    new = [(row["key"], row["version"]) for row in listing.unseen_files(storage.lake(), source)]
    if not new:
        return dg.SkipReason(f"No new PDFs in {folder}.")
    [work] = plan.to_ingest(source.name, [listing.today()])
    return dg.RunRequest(_key(work.keys, new), work.config, range_tags(work.keys))


@dg.sensor(jobs=[jobs.train, jobs.retrain], minimum_interval_seconds=300, default_status=_ON)
def new_labels(context: dg.SensorEvaluationContext, storage: Storage) -> Iterator[dg.RunRequest]:
    """Trains on a new or changed manifest in DEEPFORM_LABELS_FOLDER, and after reviewing."""
    corrected = corrections.table(storage.lake()).read(columns=["sha256", "changed_at"]).drop_null()
    last = max(corrected["changed_at"].to_pylist(), default=None)
    if last and datetime.now(UTC) - last > REVIEW_PAUSE:
        yield dg.RunRequest(_key(last.isoformat()), job_name=jobs.retrain.name)
    folder = Path(storage.labels_folder)
    pdfs = folder / "pdfs" if (folder / "pdfs").is_dir() else None
    files = sorted((path.name, path.stat().st_size) for path in pdfs.rglob("*.*")) if pdfs else []
    for path in sorted(folder.glob("[!.~]*")):
        if path.suffix.lower() in _MANIFEST_SUFFIXES:
            source = labels.label_source(path, pdfs)
            add_keys(context.instance, MANIFESTS, [source.name])
            yield dg.RunRequest(
                _key(source, sha256_of(path.read_bytes()), files),
                job_name=jobs.train.name,
                run_config=jobs.config_of(
                    "label_manifest", path=source.path, pdfs=source.pdfs or ""
                ),
                tags=range_tags([source.name]),
            )


@dg.sensor(
    jobs=[jobs.reextract, jobs.read_fetched], minimum_interval_seconds=60, default_status=_ON
)
def new_champion(
    context: dg.SensorEvaluationContext, storage: Storage, models: Models
) -> Iterator[dg.RunRequest | dg.SkipReason]:
    """Extracts again what an earlier champion extracted, and reads what a stopped run fetched."""
    lake, champion = storage.lake(), models.champion_version()
    record_champion(context.instance, champion)
    state = f"{champion} {lake_version(lake)}"
    if state == context.cursor:
        yield dg.SkipReason(f"The champion is still {champion}.")
    elif is_running(context.instance, _INGESTING):
        yield dg.SkipReason("Waiting for the runs that may be using the old champion.")
    else:
        never = datetime.min.replace(tzinfo=UTC)  # failures wait for the night
        for work in plan.to_finish(lake, champion, never, may_fetch=False):
            yield dg.RunRequest(job_name=work.job, tags=range_tags(work.keys))
        context.update_cursor(state)


@dg.sensor(jobs=[jobs.link, jobs.release], minimum_interval_seconds=30, default_status=_ON)
def refresh_releases(
    context: dg.SensorEvaluationContext, storage: Storage
) -> dg.RunRequest | dg.SkipReason:
    """Links sponsors and publishes again after anything that a release depends on has changed."""
    if is_running(context.instance, [*_INGESTING, jobs.link, jobs.release]):
        return dg.SkipReason("Waiting for runs to end.")
    lake = storage.lake()
    if not (work := plan.to_publish(lake)):
        return dg.SkipReason("Every release is up to date.")
    # With the hour in its key, a failed run is repeated hourly and not at every tick.
    key = _key(work, release.inputs_version(lake), last_builds(lake), int(time.time() // 3600))
    return dg.RunRequest(key, job_name=work.job, tags=tags_of(context.instance, work))


def _key(*state: object) -> str:
    """Makes a run key. Dagster launches one run for each."""
    return sha256_of(repr(state).encode())[:32]
