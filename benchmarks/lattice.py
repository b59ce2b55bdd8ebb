"""Attempted updates per nanosecond: lipidlab's kernel beside mcising and a plain numba loop, timed in turn."""

# ruff: noqa: NPY002  (numba compiles the legacy generator inline)
import os
import time
from collections.abc import Callable

import numba
import numpy as np
from mcising._core import IsingSimulation

from lipidlab import lattice

MODEL = lattice.Model(T=1.35, delta=4.85, H=0.01, K=2, L=3)  # every term of Eq. 1 is in play
ISING_CRITICAL = 2.269


@numba.njit
def plain(spins: np.ndarray, sweeps: int, T: float, delta: float, H: float, K: float, L: float) -> None:
    """The same moves on one lattice, as one would first write them."""
    n = len(spins)
    wrap = np.arange(2 * n) % n  # negative indices wrap by themselves
    for _ in range(sweeps * n * n):
        site, coin = divmod(int(np.random.random() * 2 * n * n), 2)
        y, x = divmod(site, n)
        old = spins[y, x]
        new = (old + 2 + coin) % 3 - 1
        odd, even = H, delta
        for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            near = spins[wrap[y + dy], wrap[x + dx]]
            odd += L * (1 - near * near) * spins[wrap[y + 2 * dy], wrap[x + 2 * dx]] - near
            even -= K * near * near + L / 2 * near * spins[wrap[y - dy], wrap[x - dx]]
        change = (new - old) * odd + (new * new - old * old) * even
        if change <= 0 or np.random.random() < np.exp(-change / T):
            spins[y, x] = new


def rate(run: Callable[[int], object], sites: int) -> float:
    """Return the median rate of five runs of about 0.3 s, after a warm-up."""
    sweeps, seconds = 1, [0.0]
    run(50)
    while seconds[0] < 0.15:
        sweeps *= 2
        seconds = [timed(run, sweeps)]
    return sites * sweeps / np.median([timed(run, sweeps) for _ in range(5)]) / 1e9


def timed(run: Callable[[int], object], sweeps: int) -> float:
    started = time.perf_counter()
    run(sweeps)
    return time.perf_counter() - started


def ours(size: int, replicas: int, threads: int) -> float:
    os.environ["LIPIDLAB_THREADS"] = str(threads)
    return rate(lattice.Chains(MODEL, size, replicas).run, replicas * size**2)


def compare(size: int) -> None:
    def peer(T: float) -> float:
        simulation = IsingSimulation(size, 1.0, 0.0, 0.0, 0.0, 0)
        return rate(lambda sweeps: simulation.sweep(sweeps, temperature=T), size**2)

    spins = lattice.sample(MODEL, size, 1, 0)[0]
    loop = rate(lambda sweeps: plain(spins, sweeps, MODEL.T, MODEL.delta, MODEL.H, MODEL.K, MODEL.L), size**2)
    one, two, single = ours(size, 128, 1), ours(size, 128, 2), ours(size, 1, 1)
    print(f"{size} × {size}: lipidlab makes {one:.2f} attempts per ns on one core")
    for name, T in (("critical", ISING_CRITICAL), ("frozen", 1.35), ("hot", 4.0)):
        theirs = peer(T)
        print(f"  {one / theirs:6.1f} × mcising, {name} at T = {T} ({theirs:.3f} per ns)")
    print(f"  {one / loop:6.1f} × the plain loop ({loop:.3f} per ns)")
    print(f"  {single / loop:6.1f} × the plain loop, with a single replica")
    print(f"  {two / one:6.2f} × on two cores")


if __name__ == "__main__":
    compare(30)
    compare(200)
    for point in (lattice.Model(1.694), lattice.Model(1.35, 4.85, K=2, L=3), lattice.Model(1.25, 5.7, K=2, L=3)):
        os.environ["LIPIDLAB_THREADS"] = "2"
        started = time.perf_counter()
        print(f"binding_energy at Δ = {point.delta}: {lattice.binding_energy(point)} kT", end="")
        print(f" in {time.perf_counter() - started:.1f} s")
