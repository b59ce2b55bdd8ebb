import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The whole book, executed through papermill and rendered with warnings as errors."""
    out = tmp_path_factory.mktemp("book")
    done = subprocess.run(
        [Path(sys.executable).with_name("lipidlab"), "build", "--out", out], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return out


@pytest.fixture
def outside():
    """The folder of other people's files, which cannot be redistributed."""
    if not os.environ.get("LIPIDLAB_TEST_FILES"):
        pytest.skip("LIPIDLAB_TEST_FILES is not set")
    return Path(os.environ["LIPIDLAB_TEST_FILES"])
