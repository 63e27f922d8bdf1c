"""Spreads large inputs over the machine's cores. The result is the same as that of one process."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from deadgate.workflow.discovery import Target

T = TypeVar("T")
# Below this much YAML, starting processes costs more than it saves.
POOL_BYTES = 500_000
_SHARE_BYTES = 600_000


def tune_collector() -> None:
    """Plays leave short-lived cycles, which are cheap to collect young; a repository's nodes live long."""
    gc.freeze()
    gc.set_threshold(3000, 1000, 200)
    gc.enable()


def _then_collect(work: Callable[[Target], T], target: Target) -> T:
    """A repository is cheapest to collect just as it dies: once, and while it is still in the processor's cache."""
    result = work(target)
    gc.collect(1)
    return result


def _size(target: Target, path: str) -> int:
    try:
        return os.path.getsize(os.path.join(target.root, path))
    except OSError:
        return 0


def _shares(target: Target) -> Iterator[tuple[Target, int]]:
    files: dict[str, bool] = {}
    size = 0
    for path, must in target.files.items():
        if size > _SHARE_BYTES:
            yield replace(target, files=files), size
            files, size = {}, 0
        files[path] = must
        size += _size(target, path)
    yield replace(target, files=files), size


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides how Ctrl-C ends
    tune_collector()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    work: Callable[[Target], T],
    targets: Sequence[Target],
    *,
    processes: int | None = None,
    split: bool = False,
    on_crash: Callable[[Target], T],
) -> tuple[int, Iterator[T]]:
    """How many results there will be, and the results in order. `split` lets one repository be shared out."""
    shares = [share for target in targets for share in _shares(target)]
    total = sum(size for _, size in shares)
    tasks = [share for share, _ in shares] if split else list(targets)
    workers = min(processes or (available_cores() if total > POOL_BYTES else 1), len(tasks), 60)
    work = partial(_then_collect, work) if len(targets) > 1 else work
    return (len(targets), map(work, targets)) if workers < 2 else (len(tasks), _pooled(work, tasks, workers, on_crash))


def _pooled(
    work: Callable[[Target], T], tasks: list[Target], workers: int, on_crash: Callable[[Target], T]
) -> Iterator[T]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children

    pool = ProcessPoolExecutor(workers, initializer=_prepare_worker)
    try:
        # The largest first, so that no core is left alone with one at the end.
        by_size = sorted(enumerate(tasks), key=lambda each: -sum(_size(each[1], path) for path in each[1].files))
        futures = {number: pool.submit(work, task) for number, task in by_size}
        for number, task in enumerate(tasks):
            future = futures.pop(number)
            try:
                yield future.result()
            except BrokenProcessPool:
                # One file took its process down, and the pool with it. The rest get a process each.
                with ProcessPoolExecutor(1, initializer=_prepare_worker) as alone:
                    retried = alone.submit(work, task)
                    yield on_crash(task) if isinstance(retried.exception(), BrokenProcessPool) else retried.result()
    finally:
        for child in active_children():
            child.terminate()
        pool.shutdown()  # waits, or its thread may close a pipe just as the exiting interpreter writes to it
