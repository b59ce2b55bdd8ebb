"""How every numba kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Compile ``function`` so that threads run it side by side, and keep the machine code between runs."""
    compiled = numba.njit(function, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz", "arcp"})
    with suppress(RuntimeError):  # no folder is writable: compile once per process
        compiled.enable_caching()
    return compiled
