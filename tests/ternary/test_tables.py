import csv
import io
import re

import numpy as np
import pandas as pd
import pytest

from lipidlab import ternary
from lipidlab.ternary import classifiers
from lipidlab.ternary.references import X
from lipidlab.ternary.tables import DATA


def save(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def numbers(rows, change):
    return [[change(cell) if re.fullmatch(r"-?\d+\.\d+", cell) else cell for cell in row] for row in rows]


def percent(rows):
    return [
        rows[0],
        *([f"{100 * float(c):g}" if h in X else c for h, c in zip(rows[0], r, strict=True)] for r in rows[1:]),
    ]


FORMS = {
    "clean": save,
    "percent": lambda rows: save(percent(rows)),
    "upper case": lambda rows: save(rows).upper(),
    "lower case": lambda rows: save(rows).lower(),
    "semicolons": lambda rows: save(numbers(rows, lambda cell: cell.replace(".", ",")), ";"),
    "tabs": lambda rows: save(rows, "\t"),
    "byte-order mark": lambda rows: "\ufeff" + save(rows),
    "empty rows": lambda rows: save([[], rows[0], [""] * 4, *rows[1:5], [], *rows[5:], [""] * 9]),
    "title": lambda rows: save([["My data, measured in May; 2026"], [], *rows]),
    "Unicode minus": lambda rows: save(numbers(rows, lambda cell: cell.replace("-", "−"))),
}


def written(tmp_path, text):
    (tmp_path / "mine.csv").write_text(text, encoding="utf-8", newline="")
    return tmp_path / "mine.csv"


def bundled_rows(name):
    return list(csv.reader((DATA / name).read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("form", FORMS)
def test_melting_table(tmp_path, form):
    path = written(tmp_path, FORMS[form](bundled_rows("melting_temperatures.csv")))
    assert ternary.melting_data(path, replace=True)[["lipid", "tm"]].equals(ternary.melting_data()[["lipid", "tm"]])


@pytest.mark.parametrize("form", FORMS)
def test_landmark_table(tmp_path, form):
    path = written(tmp_path, FORMS[form](bundled_rows("diagram_landmarks.csv")))
    for mine, ours in zip(ternary.diagram_data(path, replace=True), ternary.diagram_data(), strict=True):
        assert (mine.high, mine.low, mine.celsius) == (ours.high, ours.low, ours.celsius)
        assert mine.points.drop(columns="source").equals(ours.points.drop(columns="source"))


@pytest.mark.parametrize("form", FORMS)
def test_labelled_points(tmp_path, form):
    x, labels = ternary.diagram_data()[2].labelled(20)
    rows = [["DSPC", "DOPC", "-5.0", *map(str, p), ternary.PHASES[i]] for p, i in zip(x, labels, strict=True)]
    *_, mine = ternary.diagram_data(written(tmp_path, FORMS[form]([["high", "low", "celsius", *X, "phase"], *rows])))
    assert mine.celsius == -5
    assert np.allclose(mine.labelled()[0], x)
    assert (mine.labelled()[1] == labels).all()


def test_the_papers_own_columns_replace_the_schematics_and_fit_as_well(tmp_path):
    parts = []
    for r in ternary.diagram_data():
        x, labels = r.labelled(50)
        parts.append(classifiers.features(r.high, r.low, r.celsius, x).assign(Phase=labels + 1))
    mine = ternary.diagram_data(written(tmp_path, pd.concat(parts).to_csv(index=False)))
    assert [(r.high, r.low, "phase" in r.points) for r in mine] == [
        (r.high, r.low, True) for r in ternary.diagram_data()
    ]
    x, labels = mine[2].labelled()
    assert np.mean(ternary.predict_diagram("DSPC", "DOPC", 23, ternary.fit(mine)).labels(x) == labels) > 0.8


def test_a_readers_lipids_extend_and_win(tmp_path):
    data = ternary.melting_data(written(tmp_path, "Lipid,Tm (°C)\nDPPC,40 °C\n22:1 PC,13\n")).set_index("name")
    assert (len(data), data.tm["DPPC"], data.tm["22:1 PC"]) == (48, 40, 13)


def test_the_best_source_counts():
    tm = ternary.melting_data().set_index("name").tm
    assert (tm["18:0-18:2 PC"], tm["12:0 PE"], tm["16:0 PS"]) == (-16.2, 30.6, 51)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("DPPC,DOPC,20,0.5,0.5,0.2,Ld", "row 4: the composition adds up to 1.2"),
        ("DPPC,DOPC,20,50,30,0.2,Ld", "row 4: the composition adds up to 80.2"),
        ("DPPC,DOPC,20,0.5,0.3,0.2,ripple", "row 4: there is no phase 'ripple'"),
        ("PC 34:1,DOPC,20,0.5,0.3,0.2,Ld", "row 4: Cannot read the lipid 'PC 34:1'"),
        ("DPPC,DOPC,293,0.5,0.3,0.2,Ld", "row 4: celsius must be from"),
        ("DPPC,DOPC,20,0,5,0,3,0,2,Ld", "row 4: it has more cells"),
        ("DPPC,DOPC,20,0.5,nan,0.2,Ld", "row 4: x_low"),
        ("DPPC,DOPC,20,0.1,0.9,0,Lo", "two phase labels"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    text = f"Title\nhigh,low,celsius,x_high,x_low,x_chol,phase\nDPPC,DOPC,20,0.1,0.9,0,Ld\n{row}\n"
    with pytest.raises(ValueError, match=cause):
        ternary.diagram_data(written(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "cause"), [("lipid,Tm (°F)\nDPPC,106\n", "in °C"), ("lipid,Tm,\nDPPC,41,5\n", "more cells")]
)
def test_a_melting_point_is_never_misread(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        ternary.melting_data(written(tmp_path, text))


def test_the_melting_table_is_read_back(tmp_path):
    ours = ternary.melting_data()
    assert ternary.melting_data(written(tmp_path, ours.to_csv()), replace=True).equals(ours)


def test_two_far_apart_points_hardly_move_the_fit(tmp_path):
    text = "high,low,celsius,x_high,x_low,x_chol,phase\nDPPC,DOPC,24,35,35,30,Ld+Lo\nDPPC,DOPC,24,10,80,10,Ld\n"
    mine, ours = (ternary.predict_diagram("DSPC", "DOPC", 23, k) for k in (ternary.fit(written(tmp_path, text)), None))
    assert np.mean(mine.labels(ternary.grid(40)) == ours.labels(ternary.grid(40))) > 0.96
