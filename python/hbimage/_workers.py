"""A context for each schedule, and for each thread the scratch memory that its calls reuse."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Union

from . import _native

Schedule = Union[str, "os.PathLike[str]"]


class _OfThisThread(threading.local):
    def __init__(self) -> None:
        self.workers: dict[tuple[Schedule, int], _native.Worker] = {}
        self.batch_workers: dict[Schedule, list[_native.Worker]] = {}


# No lock, which a fork could leave held. At worst two threads open a context, and one is dropped.
_contexts: dict[Schedule, _native.Context] = {}
_this_thread = _OfThisThread()


def _context_for(schedule: Schedule) -> _native.Context:
    if schedule in _contexts:
        return _contexts[schedule]
    # A path is told from a name by its slash, and pathlib drops that of "./mine.so".
    name = schedule if isinstance(schedule, str) else os.path.realpath(schedule)
    return _contexts.setdefault(schedule, _native.open_context(os.fsencode(name)))


def worker_for(schedule: Schedule, threads: int) -> _native.Worker:
    workers = _this_thread.workers
    if (schedule, threads) not in workers:
        workers[schedule, threads] = _native.new_worker(_context_for(schedule), threads)
    return workers[schedule, threads]


@contextmanager
def workers_for_batch(
    schedule: Schedule, threads: int, most: int
) -> Iterator[list[_native.Worker]]:
    """Lends a worker for each thread of a batch, and keeps them for this thread's next batch.

    No other call can have them meanwhile, since a signal's handler may load a batch of its own.
    """
    if threads < 0:
        raise ValueError(f"threads must be 0, for all cores, or more, not {threads}")
    count = min(threads or _native.count_processors(), most)
    context = _context_for(schedule)
    workers = _this_thread.batch_workers.pop(schedule, [])
    workers += [_native.new_worker(context, 1) for _ in range(count - len(workers))]
    try:
        yield workers[:count]
    finally:
        _this_thread.batch_workers[schedule] = workers


def schedules() -> dict[str, str | None]:
    """Maps the name of each schedule to why it cannot run here, or to None if it can."""
    return _native.list_schedules()
