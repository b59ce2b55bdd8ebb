"""The one parallel map, and the one progress bar.

Work goes to this machine's cores, or to a Dask cluster: that of an active ``distributed.Client``, or the scheduler at
the address in ``LIPIDLAB_SCHEDULER``.
"""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, Literal, TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")
Needs = Literal["nothing", "this process", "a process each"]

CONNECT_SECONDS = 5

_cores = cache(cpu_count)
_thread = threading.local()


def _in_worker() -> bool:
    return getattr(_thread, "is_worker", False)


def threads() -> int:
    """Return how many threads to use: ``LIPIDLAB_THREADS`` or every core, but one inside a parallel map."""
    setting = os.environ.get("LIPIDLAB_THREADS") or str(_cores())
    if not setting.isdecimal() or int(setting) < 1:
        raise ValueError(f"LIPIDLAB_THREADS must be a whole number of at least 1, not {setting!r}.")
    return 1 if _in_worker() else int(setting)


def progress(items: Iterable[Item], label: str | None, total: int | None = None) -> Iterable[Item]:
    """Show a bar on standard error if a labelled loop takes more than a second."""
    return tqdm(items, label, total, leave=False, delay=1, mininterval=0.5, ncols=80, disable=not label or _in_worker())


@cache
def connect(address: str) -> Any:
    """Return a client of the Dask scheduler at ``address``, which must have a worker."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("A scheduler needs Dask. Install it with: pip install 'dask[distributed]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise ValueError(f"No Dask scheduler answers at {address}. Start one, or leave out the scheduler.") from None
    if not client.nthreads():
        print(f"Waiting for a worker to join {address}", file=sys.stderr)
    return client


def _client() -> Any:
    if address := os.environ.get("LIPIDLAB_SCHEDULER"):
        return connect(address)
    with suppress(KeyError, ValueError):  # Dask is not loaded, or has no client
        return sys.modules["distributed"].default_client()
    return None


def _work(function: Callable[[Any], Result], item: Any, elsewhere: bool) -> Result:
    """Do one job on one core."""
    before, _thread.is_worker = _in_worker(), True
    try:
        if elsewhere:
            _one_thread_each()
        return function(item)
    finally:
        _thread.is_worker = before


@cache
def _one_thread_each() -> None:
    """Hold the libraries of a worker process to one thread, whether they are loaded already or later."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    threadpool_limits(1)


def _end_with(parent: int) -> None:
    """Make a worker process end when its parent does, even if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":  # elsewhere a launcher may stand in between, and idle workers just time out
        threading.Thread(target=watch, daemon=True).start()


def _in_order(submit: Callable[[Any], Any], items: Iterable[Any], ahead: int) -> Iterator[Any]:
    """Yield the results in order, taking items only so far ahead of them that memory stays bounded."""
    pending: deque[Any] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            if len(pending) > ahead:
                yield pending[0].result()
                pending.popleft()
        while pending:
            yield pending[0].result()
            pending.popleft()
    finally:
        for future in pending:
            future.cancel()


def parallel_map(
    function: Callable[[Any], Result], items: Iterable[Any], label: str | None = None, needs: Needs = "nothing"
) -> list[Result]:
    """Return ``[function(item) for item in items]``, computed on all cores or on the cluster.

    On this machine the work runs in threads, so ``function`` should spend its time in NumPy or a compiled kernel. If it
    holds Python's lock instead, it needs "a process each". If it changes arrays in place, or is too brief to be worth
    sending away, it needs "this process".
    """
    total = len(items) if isinstance(items, Sized) else None
    client = None if needs == "this process" or _in_worker() else _client()
    if client:
        workers = max(sum(client.nthreads().values()), 1)
        results = _in_order(lambda item: client.submit(_Job(function, item), key=None, pure=False), items, 4 * workers)
        return list(progress(results, label, total))
    if threads() == 1 or total == 1:
        with _blas().limit(limits=1):  # so that it rounds as it would in a worker
            return [function(item) for item in progress(items, label, total)]
    if needs == "a process each":
        from joblib.externals.loky import get_reusable_executor

        pool = get_reusable_executor(threads(), timeout=20, initializer=_end_with, initargs=(os.getpid(),))
        results = _in_order(lambda item: pool.submit(_work, function, item, True), items, 2 * threads())
        return list(progress(results, label, total))
    pool = ThreadPoolExecutor(threads())
    try:
        results = _in_order(lambda item: pool.submit(_work, function, item, False), items, total or 2 * threads())
        with _blas().limit(limits=1):
            return list(progress(results, label, total))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (it brings a second BLAS)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _Job:
    """A call that Dask takes as one opaque task, without searching its arguments for others."""

    def __init__(self, function: Callable[[Any], Any], item: Any) -> None:
        self.function, self.item = function, item

    def __call__(self) -> Any:
        return _work(self.function, self.item, elsewhere=True)
