"""Leaflets, and the Voronoi cell of each lipid: the part of space that is nearer to its centre than to any other."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lipidlab.twostate.bilayer import Chunk

SMALLEST_FACE = 0.01  # of a cell's surface, for the cells that share it to be neighbours
THICKEST = 40  # Å between the leaflets' centres, which in a bilayer are about 20 apart
UPPER, LOWER, UNDEFINED = range(3)
IMAGES = np.array([(i, j) for i in (0, -1, 1, -2, 2) for j in (0, -1, 1, -2, 2)])  # of the box, itself first


@dataclass(frozen=True, eq=False)
class Layout:
    """Where a chunk's lipids are. Arrays start with the axes (frames, lipids)."""

    centres: np.ndarray  # of the heavy atoms, with heights counted from the midplane
    leaflets: np.ndarray
    shifts: np.ndarray  # what was added to each lipid to bring it there


def layout(chunk: Chunk, whole: list[np.ndarray]) -> Layout:
    """Put each lipid in the leaflet that its head points to, so that ripples do no harm.

    One that lies flat, or has no tails, joins its nearest neighbour. In a frame that does not hold one bilayer across
    z, every leaflet is undefined.
    """
    from scipy.spatial import KDTree

    centres = np.concatenate([np.einsum("...ki->...i", x) / x.shape[2] for x in whole], axis=1)
    pointing = []
    for species, x in zip(chunk.species, whole, strict=True):
        ends = [-1] if species.coarse else [tail[-1] for tail in species.tails] or [species.head]
        pointing.append(x[:, :, species.head] - x[:, :, ends].mean(axis=2))
    up = np.concatenate(pointing, axis=1)
    length = np.linalg.norm(up, axis=2)
    upright, count = up[..., 2] / np.maximum(length, 1e-9), np.maximum((length > 0).sum(axis=1), 1)

    depth = np.where(chunk.boxes[:, 2, 2] > 0, chunk.boxes[:, 2, 2], 1e5)[:, None]
    angle = 2 * np.pi * centres[..., 2] / depth  # round the periodic z axis
    sides: Any = np.array([upright > 0.3, upright < -0.3])
    total = (np.cos(angle) * sides).sum(axis=2) + 1j * (np.sin(angle) * sides).sum(axis=2)
    upper, lower = np.angle(total)[..., None] / (2 * np.pi) * depth  # each leaflet's mean height
    apart = (upper - lower + 5) % depth - 5
    middle, own = lower + apart / 2, lower + apart * (1 + np.sign(upright) * sides.any(axis=0)) / 2
    shifts = -np.round((centres[..., 2] - own) / depth)[..., None] * chunk.boxes[:, None, 2]
    shifts[..., 2] -= middle
    centres = centres + shifts

    leaflets = np.where(upright > 0, UPPER, LOWER).astype(np.int8)
    flat = (np.abs(upright).sum(axis=1) / count > 0.65) & (sides.sum(axis=2).min(axis=0) > 0) & (apart[:, 0] < THICKEST)
    flat &= all(_is_one_sheet(centres[0, side[0]]) for side in sides)
    unsure = ~sides.any(axis=0)
    for frame in np.flatnonzero(flat & unsure.any(axis=1)):
        x, sure, (a, b, _) = centres[frame], ~unsure[frame], chunk.boxes[frame]
        if a[0] > 0:
            x = x - np.floor(x[:, 1:2] / b[1]) * b
            x -= np.floor(x[:, :1] / a[0]) * a
        images = IMAGES @ [a, b]
        gap, nearest = KDTree(x[sure]).query(x[~sure, None] + images)
        leaflets[frame, ~sure] = leaflets[frame, sure][nearest[np.arange(len(gap)), gap.argmin(axis=1)]]
    leaflets[~flat] = UNDEFINED
    return Layout(centres, leaflets, shifts)


def _is_one_sheet(centres: np.ndarray) -> bool:
    """Return whether lipids that lie side by side, as seen from above, are also at about one height."""
    from scipy.spatial import KDTree

    if len(centres) < 4:
        return True
    beside = KDTree(centres[:, :2]).query(centres[:, :2], [2, 3, 4])[1]
    return bool(np.mean(np.abs(centres[beside, 2] - centres[:, 2:]) > 20) < 0.15)


def voronoi(points: np.ndarray, box: np.ndarray, depth: float = 0) -> Any:
    """Return freud's tessellation, periodic across ``box``: in a slab of some ``depth``, or in the plane."""
    import freud
    from scipy.spatial import KDTree

    cell = freud.box.Box(box[0, 0], box[1, 1], depth, xy=box[1, 0] / box[1, 1], is2D=not depth)
    points = cell.wrap(points * [1, 1, depth > 0])
    while len(same := KDTree(points).query_pairs(2e-3, output_type="ndarray")):  # these would end the process
        points[same[:, 1], 0] += np.linspace(5e-3, 1e-2, len(same), dtype=np.float32)
    with freud.parallel.NumThreads(1):  # its other threads would only spin
        return freud.locality.Voronoi().compute((cell, points))


def areas(centres: np.ndarray, leaflets: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Return each lipid's area in its own leaflet (Å²), for one frame."""
    out = np.empty(len(centres), np.float32)
    for leaflet in (UPPER, LOWER):
        out[leaflets == leaflet] = _plane_areas(centres[leaflets == leaflet, :2], box[:2, :2].astype(float))
    return out


def _plane_areas(points: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Sum each point's share of the Delaunay triangles around it, which is several times as quick as freud."""
    from scipy.spatial import Delaunay

    count, whole = len(points), box[0, 0] * box[1, 1]
    shares = (points @ np.linalg.inv(box) + 1e-9 * np.arange(count)[:, None]) % 1  # no two quite coincide
    images = (shares + IMAGES[:, None]).reshape(-1, 2)
    for margin in (2.5 * np.sqrt(whole / count) / box.diagonal(), 2):  # periodic copies: a rim, or all if that fails
        x = images[(np.abs(images - 0.5) < 0.5 + margin).all(axis=1)] @ box
        corners = Delaunay(x).simplices
        corners = corners[(corners < count).any(axis=1)]
        sides = x[corners[:, [2, 0, 1]]] - x[corners[:, [1, 2, 0]]]  # side k faces corner k
        twice_area = np.abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0])[:, None]
        cotangent = -(sides[:, [1, 2, 0]] * sides[:, [2, 0, 1]]).sum(axis=2) / twice_area
        kites = (sides**2).sum(axis=2) * cotangent / 8  # each side's gift to each of its ends
        found = np.bincount(corners.ravel(), (kites.sum(axis=1, keepdims=True) - kites).ravel(), count)[:count]
        if abs(found.sum() / whole - 1) < 1e-7:
            break
    return found


def with_ghosts(centres: np.ndarray, surfaces: np.ndarray) -> np.ndarray:
    """Add each centre's mirror image in the height of its lipid's outermost atom. These close the cells."""
    return np.r_[centres, np.c_[centres[:, :2], 2 * surfaces - centres[:, 2]]]


def volumes(centres: np.ndarray, surfaces: np.ndarray, box: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each lipid's volume (Å³) in one frame, and the pairs of neighbours, each in both orders."""
    points, count = with_ghosts(centres, surfaces), len(centres)
    cells = voronoi(points, box, np.ptp(points[:, 2]) + 2)
    faces = cells.nlist
    first, second, area = faces.query_point_indices, faces.point_indices, faces.weights
    surface = np.bincount(first, area, len(points))
    kept = (first < second) & (second < count) & (area >= SMALLEST_FACE * np.maximum(surface[first], surface[second]))
    pairs = np.c_[np.divmod(np.unique(first[kept].astype(np.int64) * count + second[kept]), count)]
    return np.array(cells.volumes[:count], np.float32), np.r_[pairs, pairs[:, ::-1]]
