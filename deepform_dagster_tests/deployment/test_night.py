"""All the services together. The tests share them, and run in order."""

import io
import json
import re
import shlex
import time
from datetime import timedelta

import dagster as dg
import pyarrow.parquet as pq
import pytest
from dagster._core.scheduler.instigation import ScheduleInstigatorData

from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.pipeline.listing import today
from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.filing import render
from deepform_dagster.samples.scan import scan
from deepform_dagster_tests.deployment.image import PROJECT
from deepform_dagster_tests.deployment.stack import wait_until

pytestmark = pytest.mark.deployment

LONGER_THAN_A_LEASE_SECONDS = 40
DOCS = (PROJECT / "docs" / "deployment.md").read_text()


@pytest.fixture(scope="module")
def instance(stack):
    stack.up("webserver", "worker")
    settings = stack.containers["webserver"][0].environment
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            if name.startswith(("AWS_", "DAGSTER_")):
                patch.setenv(name, value)
        with dg.DagsterInstance.get() as instance:
            yield instance


def follow_the_docs(stack, fcc):
    """Runs their own lines, of which one starts the schedule and one asks the FCC for a file."""
    fcc.upload(b"%PDF-1.4\n%%EOF", f"{today() - timedelta(days=6)}T10:00")
    [daemon] = stack.create("daemon")
    for line in re.findall(r"(?m)^docker compose exec daemon (.+)", DOCS):
        assert daemon.execute(shlex.split(line, comments=True)) == 0, line
    fcc.requests.clear()
    fcc.downloads.clear()


def backdate_the_schedule(instance):
    """The daemon then finds last night's tick due, and runs it as it would at 03:00."""
    [state] = instance.all_instigator_state()
    earlier = ScheduleInstigatorData(state.instigator_data.cron_schedule, time.time() - 26 * 3600)
    instance.update_instigator_state(state.with_data(earlier))


def runs(instance, job, status=None):
    return instance.get_runs(dg.RunsFilter(job_name=job, statuses=[status] if status else None))


def workers_of(instance, run, step):
    """The names of the workers that took the step, in order."""
    events = (entry.dagster_event for entry in instance.all_logs(run.run_id))
    return [
        event.engine_event_data.metadata["Celery worker"].value.removeprefix("worker@")
        for event in events
        if event and event.step_key == step and "in celery worker" in (event.message or "")
    ]


def test_a_scheduled_night_reaches_a_release_in_s3_though_a_worker_dies(stack, instance, s3, fcc):
    follow_the_docs(stack, fcc)
    buys = [random_buy(1_000_000 + number, year=2020) for number in range(5)]
    pdfs = [render(buy).pdf for buy in buys]
    pdfs[0] = scan(pdfs[0], skew=1.0)
    day = today() - timedelta(days=2)  # In the last three days, before or after 03:00.
    uploads = [fcc.upload(pdf, f"{day}T10:0{number}") for number, pdf in enumerate(pdfs)]
    fcc.fail("history", 503)
    fcc.fail("/download/", *["hang"] * 3)

    backdate_the_schedule(instance)
    stack.up("daemon")
    wait_until(lambda: fcc.asked("/download/"), "the first download")
    [night] = runs(instance, "ingest")
    assert night.tags["dagster/schedule_name"] == "nightly"
    workers = {worker.name: worker for worker in stack.containers["worker"]}
    time.sleep(LONGER_THAN_A_LEASE_SECONDS)
    [first] = workers_of(instance, night, "filing_pdfs")  # A slow step is left with its worker.
    workers.pop(first).kill()
    fcc.heal()
    fcc.fail(uploads[1].download_id, 503, "cut_off", "html")

    def is_published():
        assert not instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE]))
        return runs(instance, "release", dg.DagsterRunStatus.SUCCESS)

    wait_until(is_published, "the release", seconds=900)
    assert workers_of(instance, night, "filing_pdfs") == [first, *workers]
    assert fcc.downloads == {upload.download_id: 1 for upload in uploads}

    def released(name):
        return s3.get_object(Bucket="deepform", Key=f"release/2020/{name}")["Body"].read()

    documents = pq.read_table(io.BytesIO(released("documents.parquet"))).to_pylist()
    assert {row["file_id"]: row["gross_amount"] for row in documents if row["is_main"]} == {
        upload.file_id: buy.gross for upload, buy in zip(uploads, buys, strict=True)
    }
    for resource in json.loads(released("datapackage.json"))["resources"]:
        assert resource["hash"].endswith(sha256_of(released(resource["path"])))
    report = s3.head_object(Bucket="deepform", Key="release/2020/report.html")
    assert report["ContentType"].startswith("text/html")
    assert Lake.at("s3://deepform", s3).get_pdf(sha256_of(pdfs[0])) == pdfs[0]


def test_a_run_that_died_with_the_daemon_is_ended(stack, instance, s3):
    stack.up("daemon")
    for worker in stack.containers["worker"]:
        worker.kill()
    s3.put_object(Bucket="deepform", Key="drop/order.pdf", Body=b"%PDF-1.4")
    started = dg.DagsterRunStatus.STARTED
    [run] = wait_until(lambda: runs(instance, "ingest", started), "the drop folder's run")

    [daemon] = stack.containers["daemon"]
    daemon.kill()
    daemon.start()
    wait_until(lambda: instance.get_run_by_id(run.run_id).is_failure, "the run to be ended")
