import os
import socket
import time

import numpy as np
import pytest
import threadpoolctl
from distributed import Client, LocalCluster

from lipidlab import cryoem, lattice, parallel, ternary, twostate
from lipidlab.lattice import binding
from lipidlab.parallel import parallel_map
from lipidlab.ternary import classifiers, taguchi


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as running:
        yield running


def binding_points():
    table = binding.binding_energies.__wrapped__([lattice.Model(T=t) for t in (2, 3)], box=60, far=10, sweeps=1000)
    return table[["energy", "error"]].to_numpy()


def tuning():
    diagrams = [classifiers.examples(r, 20) for r in ternary.diagram_data()[:3]]
    return taguchi.cross_validate.__wrapped__([classifiers.Forest(NT=5), classifiers.SVM()], diagrams)


JOBS = {
    "lattice grid": lambda: lattice.sample([lattice.Model(T=t, K=2, L=3) for t in (1, 2, 3)], 30, 64, 300),
    "binding points": binding_points,
    "vesicles": lambda: cryoem.dataset.__wrapped__(np.full(45, 200.0), 0.5, cryoem.Microscope()).profiles,
    "tuning folds": tuning,
    "frames": lambda: twostate.measure(twostate.read(twostate.bundled(348), frames=slice(40))).volume.to_numpy(),
}


@pytest.mark.parametrize("job", JOBS)
def test_a_cluster_gives_the_local_results(cluster, job):
    local, before = JOBS[job](), cluster.scheduler.n_tasks
    with Client(cluster):
        assert np.array_equal(JOBS[job](), local)
    assert cluster.scheduler.n_tasks > before


def test_a_killed_worker_loses_nothing(cluster, tmp_path, monkeypatch):
    def square(i):
        if i == 7 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        time.sleep(0.02)
        return i * i

    monkeypatch.setenv("LIPIDLAB_SCHEDULER", cluster.scheduler_address)
    assert parallel_map(square, range(30)) == [i * i for i in range(30)]
    assert (tmp_path / "died").exists()
    parallel.connect(cluster.scheduler_address).close()


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ValueError, match="No Dask scheduler answers"):
            parallel.connect(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize("needs", ["nothing", "a process each"])
def test_each_job_gets_one_thread(needs, monkeypatch):
    def counts(_):
        blas = [pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"]
        return max(parallel.threads(), *blas, 1)

    monkeypatch.setenv("LIPIDLAB_THREADS", "2")
    assert parallel_map(counts, range(4), needs=needs) == [1] * 4


def test_a_stream_is_taken_only_a_little_ahead(monkeypatch):
    monkeypatch.setenv("LIPIDLAB_THREADS", "2")
    taken = []
    stream = (taken.append(i) or i for i in range(100))
    assert max(parallel_map(lambda i: len(taken) - i, stream)) < 10
