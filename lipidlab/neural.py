"""What the studies' torch models share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np

from lipidlab.parallel import Result, parallel_map


@cache
def device() -> str:
    """Return where to train: on a GPU if there is one."""
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold torch to one thread.

    Its threads meet after every small step, so they crawl when another program has a core, and their number changes
    how sums are rounded.
    """
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def in_shares(train: Callable[[slice], Result], count: int, most: int) -> list[Result]:
    """Halve ``count`` independent networks until no share exceeds ``most``, and call ``train`` on each, a core apiece.

    The shares do not follow the number of cores, because a network's place in its batch changes its rounding.
    """
    shares = np.array_split(range(count), 2 ** ((count - 1) // most).bit_length())
    with one_thread():
        return parallel_map(train, [slice(share[0], share[-1] + 1) for share in shares], needs="this process")
