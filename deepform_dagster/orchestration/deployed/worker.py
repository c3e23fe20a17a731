"""The Celery app that runs Dagster's steps, and that takes over the step of a worker that died."""

import os
import time
from typing import Any

from celery import bootsteps
from celery.worker import state
from dagster_celery.app import app

LEASE_SECONDS = 30


class Leases(bootsteps.StartStopStep):  # type: ignore[misc]
    """Renews the leases of this worker's tasks, and requeues those that others let lapse.

    Redis hands a task out again a fixed time after it was taken, and a step can take hours.
    """

    requires = ("celery.worker.consumer.tasks:Tasks",)
    _timer = None

    def start(self, consumer: Any) -> None:
        channel = consumer.task_consumer.channel
        self._timer = consumer.timer.call_repeatedly(LEASE_SECONDS / 6, _renew, (channel,))

    def stop(self, consumer: Any) -> None:
        if self._timer:
            self._timer.cancel()

    shutdown = stop


def _renew(channel: Any) -> None:
    for request in list(state.reserved_requests):
        lease = {request.message.delivery_tag: time.time()}
        channel.client.zadd(channel.unacked_index_key, lease, xx=True)
    channel.qos.restore_visible(interval=1)


app.conf.update(
    broker_url=os.environ["DEEPFORM_CELERY_BROKER"],
    result_backend=os.environ["DEEPFORM_CELERY_BROKER"],
    broker_transport_options={"visibility_timeout": LEASE_SECONDS},
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_redirect_stdouts=False,  # Dagster captures them, as the step's logs.
)
app.steps["consumer"].add(Leases)
