from pathlib import Path

import pytest

from lipidlab.runner.output import Output, visible_files, write

OLD, NEW = {"a": b"old", "sub/b": b"old", "gone": b"old"}, {"a": b"new", "sub/b": b"new", "added": b"new"}


def publish(folder, files):
    with Output(folder).replacing() as new:
        write(new, files)


def read(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in visible_files(folder)}


def test_new_results_replace_the_old_and_hidden_files_stay(tmp_path):
    publish(tmp_path, OLD)
    (tmp_path / "sub" / ".DS_Store").touch()
    publish(tmp_path, NEW)
    assert read(tmp_path) == NEW and (tmp_path / "sub" / ".DS_Store").exists()


@pytest.mark.parametrize("name", ["notes.txt", "sub/mine.png", "a"])
@pytest.mark.parametrize("earlier", [{}, OLD])
def test_a_file_that_is_not_ours_is_refused_before_running(tmp_path, name, earlier):
    publish(tmp_path, earlier)
    write(tmp_path, {name: b"mine"})
    with pytest.raises(ValueError, match=tmp_path.name), Output(tmp_path).replacing():
        pytest.fail("the run started")
    assert read(tmp_path) == earlier | {name: b"mine"}


def test_a_file_saved_during_the_run_survives(tmp_path):
    with pytest.raises(ValueError, match="did not write"), Output(tmp_path).replacing() as new:
        write(new, NEW)
        write(tmp_path, {"a": b"mine"})
    assert read(tmp_path) == {"a": b"mine"}


def test_an_interrupted_run_leaves_the_old_results(tmp_path):
    publish(tmp_path, OLD)
    with pytest.raises(KeyboardInterrupt), Output(tmp_path).replacing() as new:
        write(new, NEW)
        raise KeyboardInterrupt
    assert read(tmp_path) == OLD


@pytest.mark.parametrize("moves", range(4))
def test_the_next_run_finishes_a_move_that_was_cut_short(tmp_path, monkeypatch, moves):
    publish(tmp_path, OLD)
    real, left = Path.replace, iter(range(moves))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):

        def dying(self, target):
            if next(left, None) is None:
                raise KeyboardInterrupt
            return real(self, target)

        patch.setattr(Path, "replace", dying)
        publish(tmp_path, NEW)
    with Output(tmp_path).replacing():
        assert read(tmp_path) == NEW


def test_two_runs_cannot_share_a_folder(tmp_path):
    with Output(tmp_path).replacing(), pytest.raises(ValueError, match="Another run"):
        publish(tmp_path, NEW)
