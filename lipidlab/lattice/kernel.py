"""The Metropolis kernel: many replicas, one per vector lane, all trying a move at the same site.

Each replica has its own couplings and its own random numbers, so no result depends on how many share a vector.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.core.cgutils import unpack_tuple
from numba.extending import intrinsic
from numpy.polynomial import Chebyshev, Polynomial

from lipidlab.jit import kernel
from lipidlab.lattice.lanes import BYTE, FLOAT, WORD, Lanes, Rows
from lipidlab.lattice.model import change_in_terms

FREE = 2  # in the array of pins, a site that may change
STRIP = 4096  # a larger lattice is swept in strips of about so many sites, which fit in the CPU's cache
UNIT = 2**26 / np.log(2)  # the kernel holds logarithms, and energies over kT, multiplied by this
# The bits of the float m × 2^e, read as an integer, give e + m − 1. This adds what log2 needs, to within 3e-6.
CORRECTION = Chebyshev.interpolate(lambda m: (np.log2(m) - m + 1 - 30) * 2**26, 6, (1, 2)).convert(kind=Polynomial).coef


def weights_for(couplings: np.ndarray) -> np.ndarray:
    """Turn couplings over T, shaped (batches, lanes, 5), into the kernel's weights: the order is ``Lanes.spread``'s."""
    batches, lanes, terms = couplings.shape
    return (couplings * UNIT / 2**24).reshape(batches, -1, 4, terms).transpose(0, 3, 2, 1).reshape(-1, terms, lanes)


def _draw(state: list[Lanes]) -> Lanes:
    """Step xoshiro128+ (Blackman and Vigna, 2021) and return 32 random bits per word."""
    a, b, c, d = state
    state[:] = a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 9), ((d ^ b) << 11) | ((d ^ b) >> 21)
    return a + d


def _log_uniform(bits: Lanes) -> Lanes:
    """Return the logarithm, times ``UNIT``, of a uniform number between 0 and 1 that is made from the bits."""
    number = bits.to_float().view(WORD)  # up to 2³¹ in size; shifted left by 3, that has the exponent 30
    mantissa = ((number & 0x7FFFFF) | 0x3F800000).view(FLOAT)
    series = mantissa.times_plus(CORRECTION[-1], CORRECTION[-2])
    for coefficient in CORRECTION[-3::-1]:
        series = series.times_plus(mantissa, coefficient)
    return (number << 3).to_float() + series


def _metropolis(spins: Rows, stencil: list[Any], weights: Rows, generator: Rows, terms: list[int]) -> None:
    """Emit one attempt: propose one of the two other states, and accept it if ΔE/kT + ln(u) < 0."""
    state = [generator[i] for i in range(4)]
    old, *around = (spins[site] for site in stencil)
    coin = _draw(state).view(BYTE)
    new = old.where("==", 0, coin.where("<", 0, 1, old - 1), coin.where("<", 0, 0, -old))
    # A word serves two replicas, one of them with its halves exchanged. The low half decides a move once in 65,536.
    bits = _draw(state).join(_draw(state))
    total = _log_uniform(bits.join((bits << 16) | (bits >> 16)))
    changes = change_in_terms(old, new, around)
    for term in terms:
        total = changes[term].spread().to_float().times_plus(weights[term], total)
    spins[stencil[0]] = total.gather().where("<", 0, new, old)
    for i in range(4):
        generator[i] = state[i]


@intrinsic(prefer_literal=True)
def _attempt(typing: Any, arrays: Any, stencil: Any, ahead: Any, width: Any, used: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(arrays, unpack_tuple(builder, arguments[0]), strict=True)
        )
        lanes, terms = width.literal_value, [t for t in range(5) if used.literal_value >> t & 1]
        spins = Rows(builder, next(data), BYTE, lanes)
        weights, generator = Rows(builder, next(data), FLOAT, lanes), Rows(builder, next(data), WORD, lanes // 4)
        spins.prefetch(arguments[2])
        _metropolis(spins, unpack_tuple(builder, arguments[1]), weights, generator, terms)

    return types.void(arrays, stencil, ahead, width, used), emit


@cache
def sweeper(width: int, used: int) -> Callable[..., None]:
    """Return the kernel for ``width`` lanes, which evaluates the terms whose bits are set in ``used``."""

    def sweep(
        spins: np.ndarray,  # (size, size, width)
        pins: np.ndarray,  # the same shape: the state that a site is held in, or FREE
        held: np.ndarray,  # (size, size): whether any lane pins the site
        weights: np.ndarray,  # (5, width), from weights_for
        generator: np.ndarray,  # (4, width / 4): one generator for every four lanes
        walker: np.ndarray,  # (1,): the state of the generator that picks sites
        sweeps: int,
    ) -> None:
        size, state, arrays = len(spins), walker[0], (spins, weights, generator)
        columns = np.arange(-2, size + 2) % size
        rows = columns * size
        strips = min(size, (size * size + STRIP - 1) // STRIP)
        for visit in range(sweeps * strips):
            top, bottom = visit % strips * size // strips, (visit % strips + 1) * size // strips
            for ahead in range((bottom + 2) * size, (2 * bottom - top + 2) * size):
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # Knuth's MMIX
                spot = (state >> np.uint64(32)) * np.uint64(bottom - top)  # the row, and 32 bits left for the column
                y = np.uint64(top) + (spot >> np.uint64(32))
                x = (spot & np.uint64(0xFFFFFFFF)) * np.uint64(size) >> np.uint64(32)
                r, c = rows[y:], columns[x:]
                stencil = (  # in the order of STENCIL
                    r[2] + c[2],
                    r[2] + c[1], r[2] + c[3], r[1] + c[2], r[3] + c[2],
                    r[2] + c[0], r[2] + c[4], r[0] + c[2], r[4] + c[2],
                )  # fmt: skip
                _attempt(arrays, stencil, ahead, width, used)
                if held[y, x]:
                    for lane in range(width):
                        spins[y, x, lane] = spins[y, x, lane] if pins[y, x, lane] == FREE else pins[y, x, lane]
        walker[0] = state

    return kernel(sweep)
