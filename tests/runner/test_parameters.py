from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipidlab.runner import book, parameters


@pytest.mark.parametrize(
    ("name", "given_as", "value"),
    [
        ("flag", "false", False),
        ("flag", np.True_, True),
        ("sizes", "[1,2]", [1, 2]),
        ("sizes", "1, 2", [1, 2]),
        ("sizes", (1, 2), [1, 2]),
        ("sizes", "4", [4]),
        ("span", "(-1, 2.5)", [-1.0, 2.5]),
        ("rate", "1e-3", 0.001),
        ("rate", "−2", -2.0),
        ("count", np.int64(7), 7),
        ("count", "1e1", 10),
        ("label", "007", "007"),
    ],
)
def test_values_take_the_parameters_type(toy, name, given_as, value):
    assert repr(parameters.resolve("toy", "quick", {name: given_as})[name]) == repr(value)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"cuont": 1}, "Did you mean count"),
        ({"COUNT": 1}, "Did you mean count"),
        ({"count": "2.5"}, "whole number"),
        ({"count": True}, "whole number"),
        ({"count": 101}, "from 1 to 100"),
        ({"rate": "nan"}, "takes a number"),
        ({"rate": "1,5"}, "takes a number"),
        ({"flag": "maybe"}, "true or false"),
        ({"span": "1,2,3"}, "takes 2 values"),
        ({"label": {"a": 1}}, "takes text"),
        ({"data": "absent.csv"}, "no file or folder"),
    ],
)
def test_bad_values_are_refused(toy, setting, message):
    with pytest.raises(ValueError, match=message):
        parameters.resolve("toy", "quick", setting)


def test_later_settings_win(toy):
    values = parameters.resolve("toy", "paper", {"count": 7, "seed": 1}, {"seed": 2})
    assert (values["count"], values["rate"], values["seed"]) == (7, 0.001, 2)


def test_comments_give_meaning_unit_and_limits(toy):
    count, span = (parameters.declared("toy")[name] for name in ("count", "span"))
    assert (count.meaning, count.unit, count.limits) == ("How many, where a = b", "", (1, 100))
    assert (span.unit, span.limits) == ("Å", (-5, 5))


def test_a_derived_default_is_refused(toy):
    (toy / "studies" / "toy.py").write_text('# %% tags=["parameters"]\na: int = 1\nb: int = a + 1\n')
    with pytest.raises(ValueError, match="must be a literal"):
        parameters.declared("toy")


@pytest.mark.parametrize(
    ("text", "message"), [("a: 1\na: 2", "twice"), ("a = 1", "name: value"), ("a: [1", "not valid YAML")]
)
def test_bad_files_name_the_cause(toy, text, message):
    Path("p.yml").write_text(text)
    with pytest.raises(ValueError, match=message):
        parameters.read_file(Path("p.yml"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_from_windows_read_the_same(toy, encoding):
    Path("p.yml").write_bytes("# mine\r\n\r\ncount: 010\r\nsizes: [1, 2]\r\nlabel: no\r\n".encode(encoding))
    values = parameters.resolve("toy", "quick", parameters.read_file(Path("p.yml")))
    assert (values["count"], values["sizes"], values["label"]) == (10, [1, 2], "no")


@given(st.text())
def test_any_text_stays_text_in_the_cell(text):
    scope = {}
    exec(parameters.rewrite('label: str = "a"  # A name', {"label": text}), scope)
    assert scope["label"] == text


@pytest.mark.parametrize("chapter", book.chapters())
def test_every_chapter_documents_its_parameters_and_has_both_profiles(chapter):
    assert all(parameter.meaning for parameter in parameters.declared(chapter).values())
    quick, paper = (parameters.resolve(chapter, profile) for profile in book.PROFILES)
    assert quick != paper and quick["seed"] == paper["seed"]
