import shutil

import pytest

from lipidlab.runner import book

TOY = '''# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
"""
# A toy
"""

# %% tags=["parameters"]
count: int = 3  # How many, where a = b (1 to 100)
rate: float = 0.5  # How fast (1/s)
flag: bool = True  # Whether
sizes: list[int] = [1]  # Which
span: tuple[float, float] = (0.0, 1.0)  # From and to (Å; -5 to 5)
label: str = "plain"  # A name
data: str = ""  # A file (path)
seed: int = 0  # Seed

# %%
import os
import time
from pathlib import Path

from tqdm import tqdm

print([count, rate, flag, sizes, label], Path(data).read_text() if data else "")
for _ in tqdm(range(3)):
    pass

# %%
if count == 13:
    raise ValueError("Thirteen is unlucky.")
if count == 66:
    os._exit(1)
if count == 99:
    Path("kernel.pid").write_text(str(os.getpid()))
    time.sleep(100)
'''


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A book of one fast chapter, and an empty working folder."""
    pages = tmp_path / "book"
    shutil.copytree(book.PAGES / "_static", pages / "_static")
    shutil.copy(book.PAGES / "references.bib", pages)
    for name, text in {"studies/toy.py": TOY, "profiles/toy-paper.yml": "count: 50\nrate: 1e-3\n"}.items():
        (pages / name).parent.mkdir()
        (pages / name).write_text(text, encoding="utf-8")
    monkeypatch.setattr(book, "PAGES", pages)
    (tmp_path / "work é").mkdir()
    monkeypatch.chdir(tmp_path / "work é")
    return pages
