"""What the studies' torch models share."""

from functools import cache


@cache
def device() -> str:
    """Return where to train: on a GPU if there is one."""
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
