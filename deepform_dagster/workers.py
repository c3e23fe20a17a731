"""The one process pool. A crash, a hang or runaway memory in native code costs one item.

It is not built on `multiprocessing.Process`, which refuses to start inside a Celery worker and
runs the caller's script again when it cannot fork.
"""

import ctypes
import gc
import os
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, NoReturn, TypeVar

from threadpoolctl import threadpool_limits

from deepform_dagster.errors import DeepformError, UnreadableFileError

Item = TypeVar("Item")
Result = TypeVar("Result")

TIMEOUT_SECONDS = 120.0
MAX_MEMORY_GROWTH_MB = 1500
OUT_OF_MEMORY_STATUS = 86
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"
)

_timeout_seconds = 0.0  # set in workers only


@dataclass(frozen=True)
class Failure:
    cause: str
    is_permanent: bool = False  # the file was refused, so another try would end the same way
    is_crash: bool = False  # the process ended, or was ended for its time or memory


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_files(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    timeout: float = TIMEOUT_SECONDS,
) -> Iterator[tuple[Item, Result | Failure]]:
    """Yields each item with its result as soon as it is done, so not in order.

    `function`, items and results must pickle. Items are taken only as workers come free.
    `timeout` is the seconds that an item may go without calling `report_progress`.
    """
    jobs = usable_cores() if jobs is None else jobs
    if jobs < 1:
        raise DeepformError(f"the number of jobs must be at least 1, not {jobs}")
    busy: dict[Connection, _Worker] = {}
    started: list[_Worker] = []
    try:
        for item in items:
            worker, finished = None, None
            if len(busy) == jobs:
                worker = _take_ready(busy)
                finished = worker.receive()
            if worker is None or worker.connection.closed:
                worker = _Worker(function, timeout)
                started.append(worker)
            worker.send(item)  # before yielding, so that it works while the caller does
            busy[worker.connection] = worker
            if finished:
                yield finished
        while busy:
            yield _take_ready(busy).receive()
    finally:
        for worker in started:
            worker.stop()


def report_progress() -> None:
    """Restarts the clock, so that a long file is not taken for a hung one."""
    if _timeout_seconds:
        # Unhandled, the alarm ends the process even while native code holds the interpreter.
        signal.setitimer(signal.ITIMER_REAL, _timeout_seconds)


class _Worker:
    """The parent's handle on one process."""

    def __init__(self, function: Callable[[Any], Any], timeout: float) -> None:
        self.timeout = timeout
        self.item: Any = None
        self.connection, far_end = Pipe()
        parent = os.getpid()  # a worker that asked for itself could already be an orphan
        with far_end:
            if _can_fork():
                self.pid = os.fork()
                if not self.pid:
                    self.connection.close()
                    _serve(far_end, parent, lambda: (function, timeout))
            else:
                self.pid = _spawn(far_end, parent)
                self.connection.send((function, timeout))

    def send(self, item: Any) -> None:
        self.item = item
        with suppress(ConnectionError):  # `receive` reports how the process ended
            self.connection.send(item)

    def receive(self) -> tuple[Any, Any]:
        try:
            return self.item, self.connection.recv()
        except (EOFError, OSError):
            return self.item, Failure(self._explain(self._reap()), is_crash=True)

    def stop(self) -> None:
        if not self.connection.closed:
            os.kill(self.pid, signal.SIGKILL)
            self._reap()

    def _reap(self) -> int:
        self.connection.close()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])

    def _explain(self, status: int) -> str:
        if status == -signal.SIGALRM:
            return f"timed out: a page took more than {self.timeout:g} seconds"
        if status == OUT_OF_MEMORY_STATUS:
            return f"reading it takes more than the limit of {MAX_MEMORY_GROWTH_MB} MB of memory"
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return f"the process reading it crashed ({how})"


def _take_ready(busy: dict[Connection, _Worker]) -> _Worker:
    ready: Any = wait(busy)[0]
    return busy.pop(ready)


def _can_fork() -> bool:
    """A fork inherits the imports and the model, but also locks that other threads hold."""
    has_threads = threading.active_count() > 1 or "tensorflow" in sys.modules
    return sys.platform == "linux" and not has_threads


def _spawn(far_end: Connection, parent: int) -> int:
    descriptor = 3 if far_end.fileno() != 3 else 4
    program = f"import {__name__} as w; w._serve_spawned({descriptor}, {parent})"
    return os.posix_spawn(
        sys.executable,
        [sys.executable, "-P", "-c", program],
        {**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)},
        file_actions=[(os.POSIX_SPAWN_DUP2, far_end.fileno(), descriptor)],
    )


def _serve_spawned(descriptor: int, parent: int) -> NoReturn:
    os.set_inheritable(descriptor, False)
    connection = Connection(descriptor)
    _serve(connection, parent, connection.recv)


def _serve(
    connection: Connection, parent: int, get_work: Callable[[], tuple[Callable[[Any], Any], float]]
) -> NoReturn:
    global _timeout_seconds
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.environ.update(ONE_THREAD)
        threadpool_limits(1)
        _keep_freed_memory()
        threading.Thread(target=_watch, args=[parent, _peak_mb()], daemon=True).start()
        function, _timeout_seconds = get_work()
        gc.freeze()  # what was imported or inherited need not be searched for garbage
        gc.set_threshold(50_000)  # by default, searching the parsers' caches takes 6% of the time
        while True:
            item = connection.recv()
            report_progress()
            result = _attempt(function, item)
            signal.setitimer(signal.ITIMER_REAL, 0)
            connection.send(result)
    except (EOFError, ConnectionError):
        pass  # the parent is gone
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)  # a fork must never return into its parent's code


def _keep_freed_memory() -> None:
    """Returning each page's memory to the kernel and faulting it in again takes 5% of the time."""
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(M_MMAP_THRESHOLD, 32 * 2**20)
        set_option(M_TRIM_THRESHOLD, 128 * 2**20)


def _attempt(function: Callable[[Item], Result], item: Item) -> Result | Failure:
    try:
        return function(item)
    except (DeepformError, OSError) as error:
        return Failure(str(error), is_permanent=isinstance(error, UnreadableFileError))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def _watch(parent: int, starting_mb: float) -> NoReturn:
    """Ends this worker if its parent is killed or its memory runs away."""
    while os.getppid() == parent:
        if _peak_mb() - starting_mb > MAX_MEMORY_GROWTH_MB:
            os._exit(OUT_OF_MEMORY_STATUS)
        time.sleep(0.1)
    os._exit(1)


def _peak_mb() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
