import os
from pathlib import Path

import imageio.v3 as imageio
import mrcfile
import numpy as np
import pytest
import scipy.io

from lipidlab import cryoem
from lipidlab.cryoem import varied
from lipidlab.cryoem.scattering import W

REAL = Path(os.environ.get("LIPIDLAB_TEST_FILES", "absent"), "micrographs")
real_files = pytest.mark.skipif(not REAL.is_dir(), reason="needs other people's micrographs, in LIPIDLAB_TEST_FILES")
RADII = np.array([300, 260, 240, 220, 200, 180])


def analyze(*arguments, **options):
    return cryoem.analyze(*arguments, training_vesicles=1000, **options)


@pytest.fixture(scope="module")
def field():
    return varied.simulate_field(RADII, 0.4, (700, 1000))


@pytest.fixture(scope="module")
def reference(field):
    return analyze(field.pixels, 2.5)


def test_every_vesicle_is_found_where_it_is(field):
    found, order = cryoem.find_vesicles(field.pixels, 2.5), np.argsort(field.centres[:, 1])
    assert found[["x", "y"]].to_numpy() == pytest.approx(field.centres[order], abs=1)
    assert found.radius.to_numpy() == pytest.approx(field.radii[order] - 4, abs=2)


@pytest.mark.parametrize(("method", "least"), [("network", 0.92), ("cluster", 0.8)])
def test_phases_are_right(field, method, least):
    table = analyze(field.pixels, 2.5, method=method)
    truth = np.concatenate(
        [field.ordered_character(rows[["x", "y"]].to_numpy()) for _, rows in table.groupby("vesicle")]
    )
    assert ((table.p_lo >= 0.5) == (truth >= 0.5)).mean() > least
    summary = cryoem.per_vesicle(table)
    assert ((summary.lo_low <= summary.lo_fraction + 1e-9) & (summary.lo_fraction <= summary.lo_high + 1e-9)).all()


def scaled(pixels, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return np.rint(low + (pixels - pixels.min()) / np.ptp(pixels) * (high - low - 1)).astype(dtype)


VARIANTS = {
    "float.mrc": lambda p: p,
    "signed bytes.mrc": lambda p: scaled(p, np.int8),
    "unsigned bytes.mrc": lambda p: scaled(p, np.uint8).view(np.int8),
    "mode 1.MRC": lambda p: scaled(p, np.int16),
    "mode 6.mrc": lambda p: scaled(p, np.uint16),
    "mode 12.mrc": lambda p: p.astype(np.float16),
    "stack of one.mrcs": lambda p: p[None],
    "motioncor.mrc": lambda p: p,
    "inverted.mrc": lambda p: -p,
    "gain and offset.mrc": lambda p: 1e-4 * p + 7,
    "gradient.mrc": lambda p: p + np.linspace(0, 600, p.shape[1], dtype=np.float32),
    "float.tif": lambda p: p,
    "sixteen bits.png": lambda p: scaled(p, np.uint16),
    "colour.png": lambda p: np.dstack([scaled(p, np.uint8)] * 3),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_the_same_frame_saved_another_way_gives_the_same_result(tmp_path, field, reference, name):
    path, is_mrc = tmp_path / name, ".mrc" in name.lower()
    if is_mrc:
        mrcfile.write(path, VARIANTS[name](field.pixels), voxel_size=2.5)
    else:
        imageio.imwrite(path, VARIANTS[name](field.pixels))
    if name == "motioncor.mrc":
        path.write_bytes(path.read_bytes().replace(b"MAP ", b"\0\0\0\0", 1))
    table = analyze(path, None if is_mrc else 2.5)
    assert table.vesicle.tolist() == reference.vesicle.tolist() and table.attrs["pixel_size"] == 2.5
    assert ((table.p_lo >= 0.5) == (reference.p_lo >= 0.5)).mean() >= 0.98


def test_finer_pixels_give_positions_in_those_pixels(field):
    coarse, fine = (
        cryoem.find_vesicles(field.pixels, 2.5),
        cryoem.find_vesicles(np.kron(field.pixels, np.ones((2, 2))), 1.25),
    )
    assert fine[["x", "y"]].to_numpy() == pytest.approx(2 * coarse[["x", "y"]].to_numpy() + 0.5, abs=0.01)


@pytest.mark.filterwarnings("ignore:Clustering found one phase")
@pytest.mark.parametrize("method", ["network", "cluster"])
@pytest.mark.parametrize("phase", [0, 1])
def test_a_pure_sample_is_not_split(method, phase):
    table = analyze(varied.simulate_field(RADII, phase, (700, 1000), seed=1).pixels, 2.5, method=method)
    assert ((table.p_lo >= 0.5) == phase).mean() > 0.93


def test_membranes_like_neither_phase_get_no_label():
    thick = cryoem.Profile(np.interp(W / 1.35, W, cryoem.LO.profile().shift))
    with pytest.warns(UserWarning, match="neither Ld nor Lo"):
        table = analyze(varied.simulate_field(RADII[:3], 0, (700, 1000), profiles=(thick, thick)).pixels, 2.5)
    assert table.p_lo.isna().all() and (table.flag == "neither phase").all()


def test_nested_cut_off_and_touching_vesicles_ice_and_carbon():
    pixels = np.random.default_rng(0).normal(0, 120, (800, 1200))
    for seed, (x, y, radius) in enumerate(
        [(220, 220, 380), (230, 220, 200), (1140, 200, 250), (200, 620, 250), (428, 620, 250), (700, 250, 250)]
    ):
        clean = cryoem.simulate(radius, 0, seed).clean
        pixels += np.roll(
            np.pad(clean, [(0, 1600 - len(clean))] * 2), (y - len(clean) // 2, x - len(clean) // 2), (0, 1)
        )[:800, :1200]
    y, x = np.indices(pixels.shape)
    pixels -= 400 * (np.hypot(x - 750, y - 600) < 60) + 400 * (np.hypot(x - 800, y - 250) < 12) + 200 * (x + y > 1750)
    table = analyze(pixels, 2.5)
    assert table.attrs["left_out"] == {"nested": 2, "cut off": 1}
    assert cryoem.find_vesicles(pixels, 2.5).touching.tolist() == [False, True, True]
    assert set(table.flag) == {"", "touching", "obscured"} and table.p_lo.isna().equals(table.flag != "")
    assert (table.p_lo.dropna() < 0.5).mean() > 0.9


@pytest.mark.parametrize(
    "pixels", [np.zeros((300, 400)), np.random.default_rng(0).normal(size=(900, 700)), np.ones((20, 20))]
)
def test_a_frame_with_no_vesicle_gives_an_empty_table(pixels):
    assert cryoem.find_vesicles(pixels, 2.5).empty and cryoem.per_vesicle(analyze(pixels, 2.5)).empty


def test_bad_frames_name_the_cause(tmp_path, field):
    for voxel in (0, 1, 2500, 0.0025):
        mrcfile.write(tmp_path / "a.mrc", field.pixels, overwrite=True, voxel_size=voxel)
        with pytest.raises(ValueError, match="unknown pixel size"):
            cryoem.find_vesicles(tmp_path / "a.mrc")
    for length in (500, 50_000):
        (tmp_path / "b.mrc").write_bytes((tmp_path / "a.mrc").read_bytes()[:length])
        with pytest.raises(ValueError, match=r"truncated|Couldn't read enough"):
            cryoem.find_vesicles(tmp_path / "b.mrc", 2.5)
    for pixels, size, message in (
        (np.full((50, 50), np.nan), 2.5, "NaN"),
        (np.zeros((5, 50, 50)), 2.5, "not one image"),
        (field.pixels, 10, "do not resolve the leaflets"),
        (field.pixels, None, "unknown pixel size"),
    ):
        with pytest.raises(ValueError, match=message):
            analyze(pixels, size)


@real_files
@pytest.mark.parametrize("number", [1, 2, 3])
def test_real_micrographs_yield_their_authors_vesicles(number):
    data = scipy.io.loadmat(REAL / f"MicData_{number}.mat")
    x, y, radius = (data[f"dVesicle{name}"].ravel() for name in ("CntX", "CntY", "R"))
    found = cryoem.find_vesicles(data["mMicrograph"], 10)
    nearest = np.hypot(found.x.to_numpy()[:, None] + 1 - x, found.y.to_numpy()[:, None] + 1 - y).min(axis=0)
    assert (nearest < 0.3 * radius).mean() >= 0.9 and len(found) <= 1.4 * len(x)


@real_files
def test_a_real_dopc_vesicle_is_ld():
    (vesicle,) = cryoem.per_vesicle(analyze(REAL / "dopc_vesicle.png", 3.09)).itertuples()
    assert 28 <= vesicle.thickness <= 32 and vesicle.lo_fraction < 0.1
