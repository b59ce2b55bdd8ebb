"""From a micrograph to a table of vesicles, and to a phase map."""

import warnings
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from lipidlab import checks
from lipidlab.cryoem import contour, detection, micrograph, thickness, varied
from lipidlab.cryoem.classifiers import cluster
from lipidlab.cryoem.context import normalised, shapes
from lipidlab.cryoem.scattering import Profiles
from lipidlab.cryoem.segments import Segments

COARSEST_FOR_PHASES = 4.0  # Å per pixel
CROWDED = 100.0  # Å to another membrane, within which a segment's box is not its own
THICKEST_LD = 32.0  # Å: halfway between the default phases' D_TT; used only if clustering finds a single phase
COLUMNS = ["vesicle", "x", "y", "thickness", "p_lo", "flag"]


@dataclass(frozen=True)
class _Found:
    image: micrograph.Micrograph  # with dark membranes
    whole: list[contour.Contour]
    others: list[detection.Vesicle]

    @classmethod
    def search(cls, image: micrograph.Micrograph) -> "_Found":
        vesicles, sign = detection.detect(image)
        image = micrograph.Micrograph(sign * image.pixels, image.pixel_size, image.binning)
        whole = [v.contour for v in vesicles if not v.flaw]
        if image.pixel_size <= COARSEST_FOR_PHASES:
            whole = [contour.trace(image.pixels, image.pixel_size, guess) for guess in whole]
        return cls(image, whole, [v for v in vesicles if v.flaw])

    def in_pixels(self, points: np.ndarray) -> np.ndarray:
        """Turn positions in Å into the original image's pixels."""
        return (points + self.image.origin) * self.image.binning / self.image.pixel_size

    def crowded(self, points: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """Return whether each point (Å) of the whole vesicles ``owners`` is close to another membrane."""
        curves = [c.outline(2) for c in self.whole + [v.contour for v in self.others]]
        owner = np.repeat(np.arange(len(curves)), [len(curve) for curve in curves])
        near = KDTree(np.concatenate(curves).view(float).reshape(-1, 2)).query_ball_point(points, CROWDED)
        return np.array([(owner[rows] != own).any() for rows, own in zip(near, owners, strict=True)])

    def annotate(self, table: pd.DataFrame) -> pd.DataFrame:
        table.attrs = {
            "pixel_size": self.image.pixel_size / self.image.binning,
            "left_out": dict(Counter(v.flaw for v in self.others)),
        }
        return table


def find_vesicles(source: micrograph.Source, pixel_size: float | None = None) -> pd.DataFrame:
    """Return every whole unilamellar vesicle: ``x`` and ``y`` (pixels; column, row), ``radius`` (Å) and ``touching``.

    ``source`` is an MRC, TIFF, PNG or JPEG file, or an array; ``pixel_size`` is in Å. The table's ``attrs`` give the
    ``pixel_size`` used, and count what was ``left_out`` as nested or cut off.
    """
    found = _Found.search(micrograph.read(source, pixel_size))
    rows = []
    for number, c in enumerate(found.whole):
        points = c.outline().view(float).reshape(-1, 2)
        rows.append(
            (
                *found.in_pixels(2 * points.mean(axis=0) - c.centre),
                c.radius,
                found.crowded(points, np.full(len(points), number)).any(),
            )
        )
    return found.annotate(pd.DataFrame(rows, columns=["x", "y", "radius", "touching"]).rename_axis("vesicle"))


def analyze(
    source: micrograph.Source,
    pixel_size: float | None = None,
    defocus_um: float | None = None,
    *,
    method: str = "network",
    profiles: Profiles | None = None,
    training_vesicles: int = 4000,
    seed: int = 0,
) -> pd.DataFrame:
    """Return a row for each 5 nm segment of every whole unilamellar vesicle.

    The columns are ``vesicle`` (its row in :func:`find_vesicles`), ``x`` and ``y`` (pixels), ``thickness`` (D_TT, Å),
    ``p_lo`` and ``flag``. A flagged segment has no ``p_lo``: it is "touching" another membrane, is "obscured" by ice or
    the like, or is in a vesicle that looks like "neither phase". The ``attrs`` are those of :func:`find_vesicles`.

    Parameters
    ----------
    pixel_size
        In Å, at most 4. An MRC header gives it otherwise.
    defocus_um
        Underfocus at 300 keV (for 200 keV, multiply yours by 1.27); 2 to 3 µm is assumed without it.
    method
        ``"network"`` is trained on simulations that match the pixel size and defocus, once, and cached. ``"cluster"``
        splits the image's own segments in two, if they hold two thicknesses, and needs no simulations.
    profiles
        Your own Ld and Lo scattering profiles, for the simulations.
    """
    if method not in ("network", "cluster"):
        raise ValueError(f"method must be 'network' or 'cluster', not {method!r}.")
    if defocus_um is not None:
        checks.within("defocus_um", defocus_um, 0.5, 6, "µm")
    image = micrograph.read(source, pixel_size)
    if image.pixel_size > COARSEST_FOR_PHASES:
        raise ValueError(
            f"Pixels of {image.pixel_size:g} Å do not resolve the leaflets; phases need {COARSEST_FOR_PHASES:g} Å or "
            "finer. find_vesicles still works."
        )
    found = _Found.search(image)
    if not found.whole:
        return found.annotate(
            pd.DataFrame(columns=COLUMNS).astype(dict(zip(COLUMNS, (int, *[float] * 4, str), strict=True)))
        )
    cut = [contour.profiles(found.image.pixels, image.pixel_size, c) for c in found.whole]
    segments = Segments.join([Segments.ring(c.radius, rows) for c, (_, rows) in zip(found.whole, cut, strict=True)])
    points = np.concatenate([middles for middles, _ in cut]) * image.pixel_size
    flag = np.select(
        [found.crowded(points, segments.vesicle), _obscured(segments)], ["touching", "obscured"], ""
    ).astype(object)
    usable = _mended(segments, flag != "")

    if method == "cluster":
        p_lo = _clusters(usable, seed)
    else:
        # Nearby settings share a model: the training ranges are wider than this rounding.
        defocus = (2.0, 3.0) if defocus_um is None else (round(defocus_um, 1) - 0.2, round(defocus_um, 1) + 0.2)
        model = varied.phase_model(
            varied.Conditions(round(image.pixel_size, 1), defocus), training_vesicles, seed, profiles
        )
        p_lo = model.network.predict(usable)
        strange = ~model.recognises(usable)
        flag[strange[segments.vesicle]] = "neither phase"
        if strange.any():
            warnings.warn(
                f"{strange.sum()} of {len(strange)} vesicles look like neither Ld nor Lo, and have no p_lo. Check "
                "the pixel size and defocus, give your own profiles, or use method='cluster'.",
                stacklevel=2,
            )
    values = (
        segments.vesicle,
        *found.in_pixels(points).T,
        thickness.thickness(segments.profiles),
        np.where(flag == "", p_lo, np.nan),
        flag,
    )
    return found.annotate(pd.DataFrame(dict(zip(COLUMNS, values, strict=True))))


def _obscured(segments: Segments) -> np.ndarray:
    """Return whether each segment lies further from its vesicle's mean than noise or a change of phase explains."""
    coefficients, sizes = shapes(segments)
    distance = np.linalg.norm(coefficients - segments.per_vesicle(coefficients)[segments.vesicle], axis=1)
    usual = pd.Series(distance).groupby(segments.vesicle).transform("median").to_numpy()
    return distance > 1.6 * usual + 0.6 * sizes[segments.vesicle]


def _mended(segments: Segments, bad: np.ndarray) -> Segments:
    """Put the mean of a vesicle's good segments in place of its bad ones, which would mislead their neighbours."""
    good = np.where(segments.per_vesicle(bad)[segments.vesicle] == 1, True, ~bad)
    means = segments.per_vesicle(segments.profiles * good[:, None]) / segments.per_vesicle(good)[:, None]
    profiles = np.where(bad[:, None], means[segments.vesicle], segments.profiles).astype(np.float32)
    return replace(segments, profiles=profiles)


def _clusters(segments: Segments, seed: int) -> np.ndarray:
    """Call the thicker of two clusters Lo, unless they differ only by noise."""
    smooth = normalised(segments).profiles
    group = cluster(smooth, "k-means", 3, seed)
    # A segment's neighbours share its phase but not its noise, so they show whether the split is real.
    beside = smooth[segments.neighbour(1)] + smooth[segments.neighbour(-1)]
    first, second = thickness.model_free(np.array([beside[group].mean(axis=0), beside[~group].mean(axis=0)]))
    if abs(first - second) < 2:
        mean = thickness.model_free(smooth.mean(axis=0))[0]
        name = "Lo" if mean > THICKEST_LD else "Ld"
        warnings.warn(
            f"Clustering found one phase, and calls it {name} only because D_TT is {mean:.0f} Å.", stacklevel=3
        )
        return np.full(len(group), float(name == "Lo"))
    return (group == (first > second)).astype(float)


def per_vesicle(segments: pd.DataFrame) -> pd.DataFrame:
    """Sum up :func:`analyze`'s table: each vesicle's median thickness, and the Lo fraction of its rim.

    ``lo_fraction`` is the share of usable segments that are mostly Lo. Its 95% interval is Wilson's, which allows for
    their number but not for a wrong model or the unseen poles. ``mean_p_lo`` suits domains finer than a segment.
    """
    table = (
        segments.assign(
            is_lo=(segments.p_lo >= 0.5).astype(float).where(segments.p_lo.notna()),
            thickness=segments.thickness.mask(segments.flag.isin(["touching", "obscured"])),
        )
        .groupby([c for c in ("micrograph", "vesicle") if c in segments], sort=False)
        .agg(
            x=("x", "mean"),
            y=("y", "mean"),
            segments=("x", "size"),
            usable=("is_lo", "count"),
            thickness=("thickness", "median"),
            mean_p_lo=("p_lo", "mean"),
            lo_fraction=("is_lo", "mean"),
        )
    )
    p, k = table.lo_fraction, 1.96**2 / table.usable.clip(lower=1)
    half = np.sqrt(k * p * (1 - p) + k**2 / 4)
    return table.assign(
        lo_low=((p + k / 2 - half) / (1 + k)).clip(0), lo_high=((p + k / 2 + half) / (1 + k)).clip(upper=1)
    )
