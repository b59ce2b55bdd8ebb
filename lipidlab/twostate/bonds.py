"""Which atoms are bonded, and which are hydrogens, without reading their names."""

from typing import Any

import numpy as np

LONGEST_BOND = 1.9  # Å; other heavy atoms stay over 2.1 Å apart
POLAR = 1.07  # Å; only O-H and N-H bonds are shorter


def find_bonds(universe: Any, box: np.ndarray | None, within_residues: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Return the bonded pairs, and a mask of the hydrogens. A coarse-grained model has next to no pairs."""
    from MDAnalysis.lib.distances import calc_bonds, self_capped_distance

    atoms = universe.atoms
    if all(hasattr(atoms, name) for name in ("bonds", "charges", "masses")) and len(universe.bonds):  # a force field's
        pairs = universe.bonds.indices
        coarse = np.median(calc_bonds(*atoms.positions[pairs.T], box)) > LONGEST_BOND
        return pairs[:0] if coarse else pairs, atoms.masses < 4.5
    pairs, lengths = self_capped_distance(atoms.positions, LONGEST_BOND, box=box, method="pkdtree")
    if within_residues:
        kept = np.equal(*atoms.resindices[pairs.T])
        pairs, lengths = pairs[kept], lengths[kept]

    # Only hydrogens and carbonyl oxygens hang from one short bond, and whatever else is near them is a mere contact.
    # Polar hydrogens go first, since their contacts, the hydrogen bonds, can be very close.
    for longest in (POLAR, 1.3):
        (nearest, next_nearest), (first, second) = _two_nearest(pairs, lengths, len(atoms))
        alone = (second > 1.75) | ((first[next_nearest] < 1.2) & (second[next_nearest] > 1.55))
        sure = (first < POLAR) | ((first < 1.16) & (np.bincount(pairs.ravel(), minlength=len(atoms))[nearest] > 3))
        hangs = (second > second[nearest]) & (first < longest) & (sure | alone)
        real = (~hangs[pairs] | (nearest[pairs] == pairs[:, ::-1])).all(axis=1)
        pairs, lengths = pairs[real], lengths[real]

    # An ester's carbon lies beside a two-bonded oxygen. An amide's C=O is longer than the N-H next door, whereas the
    # two C-H of a double bond are alike.
    degree, (one, other) = np.bincount(pairs.ravel(), minlength=len(atoms)), np.r_[pairs, pairs[:, ::-1]].T
    beside_link = np.bincount(one[degree[other] == 2], minlength=len(atoms)) > 0
    next_door = np.full(len(atoms), POLAR)
    next_door[one[degree[other] == 3]] = first[other[degree[other] == 3]]
    carbonyl = (degree[nearest] == 3) & (first > 1.025) & (beside_link[nearest] | (first > next_door[nearest] + 0.12))
    all_atom = (hangs & ~carbonyl & (first > POLAR)).sum() > (hangs & carbonyl).sum()
    return pairs, hangs & ~carbonyl & (first < (1.27 if all_atom else POLAR))


def _two_nearest(pairs: np.ndarray, lengths: np.ndarray, atoms: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each atom's two nearest partners and their distances; itself and infinity where it has fewer."""
    (atom, other), length = np.r_[pairs, pairs[:, ::-1]].T, np.tile(lengths, 2)
    order = np.argsort(atom + length / 2)  # by atom, then by length
    atom, other, length = atom[order], other[order], length[order]
    rank = np.arange(len(atom)) - np.searchsorted(atom, atom)
    who, how_far, near = np.tile(np.arange(atoms), (2, 1)), np.full((2, atoms), np.inf), rank < 2
    who[rank[near], atom[near]], how_far[rank[near], atom[near]] = other[near], length[near]
    return who, how_far
