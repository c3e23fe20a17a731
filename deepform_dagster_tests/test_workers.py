import ctypes
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from deepform_dagster import workers
from deepform_dagster.errors import DeepformError, UnreadableFileError
from deepform_dagster.workers import Failure, map_files, report_progress


def work(item):
    match item:
        case "crash":
            signal.signal(signal.SIGSEGV, signal.SIG_DFL)  # without pytest's traceback
            ctypes.string_at(0)
        case "hang":
            ctypes.PyDLL(None).sleep(60)  # native code that holds the interpreter
        case "hog":
            hoard = b"x" * 2**20 * (workers.MAX_MEMORY_GROWTH_MB + 100)
            time.sleep(10)
            return len(hoard)
        case "long":
            for _ in range(6):
                report_progress()
                time.sleep(0.25)
        case "refuse":
            raise UnreadableFileError("the file is empty")
        case "bug":
            raise KeyError("station")
        case "pid":
            return os.getpid()
    return item * 2


@pytest.fixture(params=["forked", "spawned"])
def start_method(request, monkeypatch):
    """Whether there are other threads decides how workers start, and pytest may have some."""
    monkeypatch.setattr(threading, "active_count", lambda: 1 + (request.param == "spawned"))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failure_costs_one_item(jobs, start_method):
    items = [1, "crash", 2, "hang", 3, "refuse", "bug", "long", 4]
    assert dict(map_files(work, items, jobs=jobs, timeout=1)) == {
        **{number: 2 * number for number in (1, 2, 3, 4)},
        "long": "longlong",
        "crash": Failure(
            f"the process reading it crashed ({signal.strsignal(signal.SIGSEGV)})", is_crash=True
        ),
        "hang": Failure("timed out: a page took more than 1 seconds", is_crash=True),
        "refuse": Failure("the file is empty", is_permanent=True),
        "bug": Failure("KeyError: 'station'"),
    }


def test_runaway_memory_costs_one_item(monkeypatch):
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    monkeypatch.setattr(workers, "MAX_MEMORY_GROWTH_MB", 50)
    results = dict(map_files(work, ["hog", 1], jobs=1))
    assert "limit of 50 MB" in results["hog"].cause
    assert results[1] == 2


def test_items_are_taken_as_needed_and_workers_end_with_the_loop(start_method):
    items = iter(["pid"] * 100)
    results = map_files(work, items, jobs=2)
    _, pid = next(results)
    results.close()
    assert len(list(items)) == 97
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def _exit_with_sum():
    sys.exit(sum(result for _, result in map_files(abs, [-3, -4], jobs=2)))


def test_it_runs_inside_a_daemonic_process():
    process = multiprocessing.get_context("fork").Process(target=_exit_with_sum, daemon=True)
    process.start()
    process.join()
    assert process.exitcode == 7


@pytest.mark.skipif(sys.platform != "linux", reason="its function can only be forked")
@pytest.mark.parametrize("seconds_to_start", [0, 1])
def test_workers_do_not_outlive_a_killed_parent(seconds_to_start):
    script = f"""if True:
        import os, signal, time
        from deepform_dagster.workers import map_files
        os.register_at_fork(after_in_child=lambda: time.sleep({seconds_to_start}))
        def items():
            yield 60
            time.sleep(0.5)
            os.kill(os.getpid(), signal.SIGKILL)
        list(map_files(time.sleep, items(), jobs=2))
    """
    # The output ends only when the worker has too.
    parent = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, timeout=30)
    assert parent.returncode == -signal.SIGKILL


def test_jobs_must_be_positive():
    with pytest.raises(DeepformError, match="at least 1"):
        next(map_files(work, [1], jobs=0))
