"""The one parallel map, and the one progress bar."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from joblib import cpu_count
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

_cores = cache(cpu_count)
_WORKER = "lipidlab-worker"


def _in_worker() -> bool:
    return threading.current_thread().name.startswith(_WORKER)


def threads() -> int:
    """Return how many threads to use: ``LIPIDLAB_THREADS`` or every core, but one inside a parallel map."""
    setting = os.environ.get("LIPIDLAB_THREADS") or str(_cores())
    if not setting.isdecimal() or int(setting) < 1:
        raise ValueError(f"LIPIDLAB_THREADS must be a whole number of at least 1, not {setting!r}.")
    return 1 if _in_worker() else int(setting)


def progress(items: Iterable[Item], label: str | None, total: int | None = None) -> Iterable[Item]:
    """Show a bar on standard error if a labelled loop takes more than a second."""
    return tqdm(items, label, total, leave=False, delay=1, mininterval=0.5, ncols=80, disable=not label or _in_worker())


def parallel_map(function: Callable[[Any], Result], items: Iterable[Any], label: str | None = None) -> list[Result]:
    """Return ``[function(item) for item in items]``, computed on all cores.

    The work runs in threads, so ``function`` should spend its time in NumPy or in a compiled kernel.
    """
    jobs = list(items)
    if min(threads(), len(jobs)) <= 1:
        return [function(job) for job in progress(jobs, label)]
    pool = ThreadPoolExecutor(threads(), _WORKER)
    try:
        return list(progress(pool.map(function, jobs), label, len(jobs)))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
