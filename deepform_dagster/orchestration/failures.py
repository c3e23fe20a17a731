"""Which failures a step retries, and how they are shown."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.store import StorageError
from deepform_dagster.orchestration.runs import COMMAND_TAG
from deepform_dagster.pipeline import settings
from deepform_dagster.sources.source import SourceError

# A step saves its work as it goes, so a retry costs only what is left.
RETRIES = dg.RetryPolicy(
    max_retries=3, delay=15, backoff=dg.Backoff.EXPONENTIAL, jitter=dg.Jitter.PLUS_MINUS
)


@contextmanager
def plain_failures() -> Iterator[None]:
    """Only what may pass by itself is retried, and nothing while a person waits at a prompt."""
    is_attended = COMMAND_TAG in dg.AssetExecutionContext.get().run.tags
    try:
        yield
    except (dg.DagsterExecutionInterruptedError, KeyboardInterrupt):
        if settings.celery_broker() and not is_attended:
            raise  # a worker is being stopped, and another will take the step
        raise dg.Failure("interrupted", allow_retries=False) from KeyboardInterrupt()
    except Exception as error:
        is_ours = isinstance(error, DeepformError)
        if not is_ours and not is_attended:
            raise
        may_pass = isinstance(error, SourceError | StorageError) and not is_attended
        # The command raises the cause again. In a log, its traceback would bury the message.
        raise dg.Failure(str(error), allow_retries=may_pass) from (error if is_attended else None)
