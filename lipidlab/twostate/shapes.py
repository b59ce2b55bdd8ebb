"""Numbers that describe one lipid's shape. Positions are whole molecules, with the axes (..., atoms, 3), in Å."""

import numpy as np

from lipidlab.jit import kernel
from lipidlab.twostate.molecules import Species


@kernel
def join(positions: np.ndarray, parents: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Move each atom of (frames, lipids, atoms, 3) to the image beside its parent. Return each frame's longest bond."""
    longest = np.zeros(len(positions))
    for frame, box in enumerate(boxes):
        for x in positions[frame]:
            for atom in range(1, len(parents)):
                parent = parents[atom]
                for axis in range(2, -1, -1):
                    apart = x[atom, axis] - x[parent, axis]
                    if 2 * abs(apart) > box[axis, axis] > 0:
                        images = np.rint(apart / box[axis, axis])
                        for k in range(3):
                            x[atom, k] -= images * box[axis, k]
                squared = _squared(x, atom, parent)
                if not squared <= longest[frame]:
                    longest[frame] = squared if squared < np.inf else np.inf
    return np.sqrt(longest)


@kernel
def _squared(x: np.ndarray, a: int, b: int) -> float:
    return (x[a, 0] - x[b, 0]) ** 2 + (x[a, 1] - x[b, 1]) ** 2 + (x[a, 2] - x[b, 2]) ** 2


@kernel
def _distances(lipids: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    out = np.empty((len(lipids), len(pairs)), np.float32)
    for i, x in enumerate(lipids):
        for j in range(len(pairs)):
            out[i, j] = _squared(x, pairs[j, 0], pairs[j, 1])
    return np.sqrt(out)


def _rows(positions: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(positions, np.float32).reshape(-1, *positions.shape[-2:])


def distances(positions: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Return the distance between each pair of atoms: with ``species.pairs(6)``, the paper's distance space."""
    return _distances(_rows(positions), np.array(pairs, np.int64, order="C")).reshape(*positions.shape[:-2], len(pairs))


@kernel
def _cylindrical(lipids: np.ndarray, head: int) -> tuple[np.ndarray, np.ndarray]:
    out, axes = np.empty((len(lipids), lipids.shape[1], 2), np.float32), np.empty((len(lipids), 3), np.float32)
    for i, x in enumerate(lipids):
        cx = cy = cz = xx = xy = xz = yy = yz = zz = 0.0
        for atom in range(len(x)):
            cx, cy, cz = cx + x[atom, 0], cy + x[atom, 1], cz + x[atom, 2]
        cx, cy, cz = cx / len(x), cy / len(x), cz / len(x)
        for atom in range(len(x)):
            a, b, c = x[atom, 0] - cx, x[atom, 1] - cy, x[atom, 2] - cz
            xx, xy, xz, yy, yz, zz = xx + a * a, xy + a * b, xz + a * c, yy + b * b, yz + b * c, zz + c * c
        for _ in range(10):  # squaring the spread leaves only its longest axis
            scale = 1 / (xx + yy + zz) ** 2
            xx, xy, xz, yy, yz, zz = (
                (xx * xx + xy * xy + xz * xz) * scale,
                (xx * xy + xy * yy + xz * yz) * scale,
                (xx * xz + xy * yz + xz * zz) * scale,
                (xy * xy + yy * yy + yz * yz) * scale,
                (xy * xz + yy * yz + yz * zz) * scale,
                (xz * xz + yz * yz + zz * zz) * scale,
            )
        a, b, c = x[head, 0] - cx, x[head, 1] - cy, x[head, 2] - cz  # the head's shadow on that axis points along it
        u, v, w = xx * a + xy * b + xz * c, xy * a + yy * b + yz * c, xz * a + yz * b + zz * c
        scale = 1 / np.sqrt(u * u + v * v + w * w)
        axes[i, 0], axes[i, 1], axes[i, 2] = u * scale, v * scale, w * scale
        for atom in range(len(x)):
            a, b, c = x[atom, 0] - cx, x[atom, 1] - cy, x[atom, 2] - cz
            along = (a * u + b * v + c * w) * scale
            out[i, atom, 0], out[i, atom, 1] = np.sqrt(max(a * a + b * b + c * c - along * along, 0.0)), along
    return out, axes


def coordinates(positions: np.ndarray, species: Species) -> np.ndarray:
    """Return the paper's coordinate space: each atom's distance from the lipid's long axis, and its height along it."""
    return _cylindrical(_rows(positions), species.head)[0].reshape(*positions.shape[:-2], 2 * positions.shape[-2])


def long_axis(positions: np.ndarray, species: Species) -> np.ndarray:
    """Return the unit vector along which each lipid is longest, pointing to its head."""
    return _cylindrical(_rows(positions), species.head)[1].reshape(*positions.shape[:-2], 3)


def order(positions: np.ndarray, species: Species, axis: np.ndarray | None = None) -> np.ndarray:
    """Return (3 cos²θ - 1)/2 for each inner carbon of each tail. Their mean is S_mol, the paper's Eq. 1.

    θ is the angle between z, or each lipid's ``axis``, and the line through the carbon's two neighbours.
    """
    before, after = spans(species, 2).T
    line = positions[..., after, :] - positions[..., before, :]
    along = line[..., 2] if axis is None else np.einsum("...ki,...i->...k", line, axis)
    return 1.5 * along**2 / np.einsum("...i,...i", line, line) - 0.5


def spans(species: Species, bonds: int) -> np.ndarray:
    """Return the pairs of carbons that are so many bonds apart in one tail."""
    return np.concatenate([np.c_[tail[:-bonds], tail[bonds:]] for tail in species.tails])


def gauche(positions: np.ndarray, species: Species) -> np.ndarray:
    """Return the share of each lipid's tail bonds that are twisted more than 60° from straight (trans)."""
    first, middle, last = (
        np.concatenate(
            [np.diff(positions[..., tail, :], axis=-2)[..., k : len(tail) - 3 + k, :] for tail in species.tails], -2
        )
        for k in range(3)
    )
    one, two = np.cross(first, middle), np.cross(middle, last)
    return ((one * two).sum(axis=-1) > -0.5 * np.linalg.norm(one, axis=-1) * np.linalg.norm(two, axis=-1)).mean(axis=-1)


def straightness(positions: np.ndarray, species: Species) -> np.ndarray:
    """Return the tails' mean length over 4, 6 and 8 bonds, as shares of a straight chain's.

    The unit is the lipid's own two-bond step, so a force field's bond lengths and angles drop out.
    """
    step, *longer = (distances(positions, spans(species, n)) for n in (2, 4, 6, 8))
    means = [np.einsum("...k->...", d) / (d.shape[-1] * k) for k, d in enumerate([step, *longer], 1)]
    return np.stack(means[1:], axis=-1) / means[0][..., None]


def splay(positions: np.ndarray, species: Species) -> np.ndarray:
    """Return the angle between a lipid's two tails (rad), each taken from its second carbon to its last."""
    first, second = ((tail[1], tail[-1]) for tail in species.tails)
    one, two = (positions[..., end, :] - positions[..., start, :] for start, end in (first, second))
    lengths = distances(positions, np.array([first, second]))
    return np.arccos(np.clip(np.einsum("...i,...i", one, two) / (lengths[..., 0] * lengths[..., 1]), -1, 1))
