import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import psutil
import pytest

from lipidlab.runner import parameters
from lipidlab.runner.execute import execute


def command(pages, *arguments):
    code = f"from lipidlab.runner import book, cli; book.PAGES = book.Path({str(pages)!r}); cli.main()"
    return [sys.executable, "-P", "-c", code, *arguments]


def lipidlab(pages, *arguments):
    return subprocess.run(command(pages, *arguments), capture_output=True, encoding="utf-8")


def test_a_run_then_a_failure(toy, tmp_path, monkeypatch):
    (tmp_path / "kernels" / "python3").mkdir(parents=True)
    (tmp_path / "kernels" / "python3" / "kernel.json").write_text(
        '{"argv": ["false"], "display_name": "", "language": "python"}'
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    Path("tqdm.py").write_text("raise SystemExit('imported from the working folder')")
    Path("input.txt").write_text("relative paths work")
    settings = [
        "-p",
        "flag",
        "false",
        "-p",
        "sizes",
        "1,2",
        "-p",
        "rate",
        "-1e-3",
        "-p",
        "data",
        "input.txt",
        "-p",
        "label",
        '<b>"x"</b>',
    ]
    done = lipidlab(toy, "run", "toy", *settings, "--out", "out")
    assert done.returncode == 0, done.stderr

    text, page = (Path("out", name).read_text(encoding="utf-8") for name in ("toy.ipynb", "index.html"))
    cells = nbformat.reads(text, 4).cells
    assert cells[2].outputs[0].text.startswith("""[3, -0.001, False, [1, 2], '<b>"x"</b>'] relative paths work""")
    assert "flag: bool = False  # Whether" in cells[1].source and len(cells) == 4
    assert str(tmp_path) not in text + page and "it/s" not in text + page and "<b>" not in page
    assert json.loads(Path("out/run.json").read_text(encoding="utf-8"))["parameters"]["sizes"] == [1, 2]

    failed = lipidlab(toy, "run", "toy", "-p", "count", "13", "--out", "out")
    assert failed.returncode == 1 and "Thirteen is unlucky." in failed.stderr and "Traceback" not in failed.stderr
    assert "[13, 0.5" in Path("out/toy-failed.ipynb").read_text(encoding="utf-8")
    assert Path("out/toy.ipynb").read_text(encoding="utf-8") == text


def test_a_changed_input_file_runs_again(toy):
    for word in ("first", "other"):
        Path("input.txt").write_text(word)
        assert word.encode() in execute("toy", parameters.resolve("toy", "quick", {"data": "input.txt"}))["toy.ipynb"]


def test_a_dead_kernel_is_reported(toy):
    with pytest.raises(ValueError, match="Kernel died"):
        execute("toy", parameters.resolve("toy", "quick", {"count": 66}))


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interruption_leaves_no_kernel_behind(toy, how):
    run = subprocess.Popen(
        command(toy, "run", "toy", "-p", "count", "99"), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    while not (Path("kernel.pid").exists() and Path("kernel.pid").read_text()):
        assert run.poll() is None
        time.sleep(0.1)
    kernel = psutil.Process(int(Path("kernel.pid").read_text()))
    run.send_signal(getattr(signal, how))
    assert run.wait(20) != 0
    _, alive = psutil.wait_procs([kernel], 10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["run", "toi"], "Did you mean toy"), (["run", "toy", "-f", "absent.yml"], "Cannot read")],
)
def test_bad_input_gives_one_line_and_writes_nothing(toy, arguments, message):
    done = lipidlab(toy, *arguments)
    assert done.returncode == 1 and message in done.stderr and len(done.stderr.splitlines()) == 1
    assert not list(Path().iterdir())


def test_params_lists_both_profiles(toy):
    assert "count = 3 (paper: 50)" in lipidlab(toy, "params").stdout


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import lipidlab.runner.cli", "numpy"),
        ("from lipidlab import lattice; lattice.sample(lattice.Model(1), 3, 1, 1)", "torch"),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, heavy):
    assert (
        subprocess.run([sys.executable, "-c", f"{code}; import sys; sys.exit({heavy!r} in sys.modules)"]).returncode
        == 0
    )


def test_a_sweep_keeps_the_values_that_work(toy):
    source = toy / "studies" / "toy.py"
    claim = '[dict(id="twice", computed=2 * count, error=1, verdict="agrees", published="4", low=3, high=5)]'
    ending = f'import json\nPath(os.environ["LIPIDLAB_RESULTS"]).mkdir()\nPath(os.environ["LIPIDLAB_RESULTS"], "claims.json").write_text(json.dumps({claim}))\n'  # noqa: E501
    source.write_text(source.read_text(encoding="utf-8") + ending, encoding="utf-8")
    done = lipidlab(toy, "sweep", "toy", "count", "-1,2,13,=A1,5", "-p", "rate", "-2", "--out", "out")
    assert done.returncode == 1 and "3 of 5 values failed" in done.stderr and "Traceback" not in done.stderr
    table = pd.read_csv("out/sweep.csv")
    assert table["count"].tolist() == ["-1", "2", "13", "'=A1", "5"]
    assert table.computed.dropna().tolist() == [4, 10] and "unlucky" in table.problem[2]
    assert Path("out/sweep.png").stat().st_size and Path("out/5-5/toy.ipynb").exists()
