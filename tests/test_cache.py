import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lipidlab import cache


@pytest.fixture
def counted(tmp_path, monkeypatch):
    """A cached function, and the list of calls that really ran."""
    monkeypatch.setenv("LIPIDLAB_CACHE", str(tmp_path / "cache"))
    calls = []

    def echo(value, scale=1):
        calls.append(value)
        return value

    echo.__module__ = "lipidlab.lattice.example"
    return cache.cached(echo), calls


def test_equal_arguments_are_computed_once(counted):
    echo, calls = counted
    for call in (lambda: echo(np.arange(3)), lambda: echo(value=np.arange(3), scale=1), lambda: echo(np.arange(3), 2)):
        assert call().tolist() == [0, 1, 2]
    assert len(calls) == 2


def test_the_content_of_files_and_folders_counts(counted, tmp_path):
    echo, calls = counted
    file = tmp_path / "input" / "data"
    file.parent.mkdir()
    for text in ("one", "one", "two"):
        file.write_text(text)
        os.utime(file, (0, 0))
        echo([file]), echo({"folder": file.parent})
    assert len(calls) == 4


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-5], lambda data: b"", lambda data: data.replace(b"text", b"teXt")]
)
def test_a_damaged_entry_heals(counted, damage):
    echo, calls = counted
    echo("some text")
    (entry,) = cache.folder().iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert echo("some text") == echo("some text") == "some text"
    assert len(calls) == 2


def test_the_size_is_bounded_and_other_files_survive(counted, monkeypatch):
    echo, _ = counted
    monkeypatch.setattr(cache, "MAX_BYTES", 3500)
    cache.folder().mkdir()
    (cache.folder() / "mine.txt").write_text("mine" * 1000)
    for i in range(8):
        echo(bytes([i]) * 1000)
    assert len(list(cache.folder().iterdir())) == 4 and (cache.folder() / "mine.txt").exists()


def test_simultaneous_writers_and_trimmers_agree(counted, monkeypatch):
    echo, _ = counted
    monkeypatch.setattr(cache, "MAX_BYTES", 300_000)
    values = [bytes([i % 5]) * 100_000 for i in range(200)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(echo, values)) == values


def test_an_unwritable_cache_costs_only_time(counted, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LIPIDLAB_CACHE", str(tmp_path / "file" / "cache"))
    assert counted[0](3) == 3


def test_editing_the_source_changes_the_key(tmp_path):
    shutil.copytree(cache.PACKAGE, tmp_path / "lipidlab", ignore=shutil.ignore_patterns("__pycache__", "dppc"))
    module = tmp_path / "lipidlab" / "lattice" / "model.py"

    def keys():
        code = "from lipidlab.cache import _source; print(_source('lattice'), _source('runner'))"
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split()

    before = keys()
    assert keys() == before
    module.write_text(module.read_text(encoding="utf-8") + "# edited\n", encoding="utf-8")
    assert not set(keys()) & set(before)
