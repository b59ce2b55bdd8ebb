"""Finding the lipids of a system, and their atoms, from its bonds alone."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from lipidlab.twostate.bonds import find_bonds

HEAVY_ATOMS = range(15, 151)  # in a lipid; solvents are smaller, and proteins larger
BEADS = range(7, 41)  # likewise, in a coarse-grained residue
RARE = 3  # a species with no more members may be a misreading
ACYLS = {"12:0": "L", "14:0": "M", "16:0": "P", "18:0": "S", "18:1": "O"}


@dataclass(frozen=True, eq=False)
class Species:
    """All the lipids of one kind, with their heavy atoms in one order that depends only on the bonds.

    Attributes
    ----------
    atoms
        Indices in the system: a row per lipid.
    parents
        For each atom, the earlier one that it is bonded to; 0 for the first.
    kinds
        Equal for atoms that the bonds cannot tell apart, such as choline's three methyl groups.
    double
        The atoms of the tails that have a double bond to their parent.
    """

    residue: str
    atoms: np.ndarray
    parents: np.ndarray
    kinds: np.ndarray
    double: tuple[int, ...] = ()
    coarse: bool = False

    @cached_property
    def separations(self) -> np.ndarray:
        """The number of bonds between any two atoms."""
        size = len(self.parents)
        tree = sparse.csr_array((np.ones(size), (np.arange(size), self.parents)), (size, size))
        return csgraph.shortest_path(tree, directed=False, unweighted=True).astype(int)

    def pairs(self, rank: int) -> np.ndarray:
        """Return the pairs of atoms that are ``rank`` bonds apart."""
        return np.argwhere(np.triu(self.separations == rank))

    @cached_property
    def tails(self) -> list[np.ndarray]:
        """Each unbranched chain of at least eight carbons, from its carbonyl carbon to its end; sn-1 first."""
        bonded = self.separations == 1
        degree, tails = bonded.sum(axis=1), []
        for end in np.flatnonzero(degree == 1) if not self.coarse else []:
            away = self.separations[end]
            length = away[degree > 2].min(initial=len(away))
            if 7 <= length < len(away):
                tails.append(np.argsort(away, kind="stable")[length::-1])
        return sorted(tails, key=lambda tail: -self.separations[tail[0], self.head])

    @cached_property
    def head(self) -> int:
        """The phosphorus: the innermost atom with four bonds. The first atom, if there is none."""
        fourfold = np.flatnonzero((self.separations == 1).sum(axis=1) == 4)
        return int(min(fourfold, key=lambda atom: self.separations[atom].sum(), default=0))

    @property
    def is_pc(self) -> bool:
        """Whether this is a diacyl phosphatidylcholine."""
        fourfold = np.flatnonzero((self.separations == 1).sum(axis=1) == 4)
        if len(self.tails) != 2 or len(fourfold) != 2 or len(self.parents) != 18 + sum(map(len, self.tails)):
            return False
        return [*self.separations[self.head, [fourfold.sum() - self.head, *(t[0] for t in self.tails)]]] == [4, 6, 5]

    @property
    def name(self) -> str:
        """The usual abbreviation of a PC, from its structure. Other lipids go by their residue's name."""
        if not self.is_pc:
            return self.residue
        first, second = (f"{len(tail)}:{np.isin(tail, self.double).sum()}" for tail in self.tails)
        if first in ACYLS and second in ACYLS:
            return f"{'D' if first == second else ACYLS[first]}{ACYLS[second]}PC"
        return f"PC {first}/{second}"


def find_species(universe: Any, box: np.ndarray | None) -> list[Species]:
    """Return the lipids in a Universe's present frame, commonest first.

    Without atomic detail, distances do not show bonds. Each residue is then a molecule, with its beads in file order.
    """
    bonds, is_hydrogen = find_bonds(universe, box)
    found, heavy = _by_graph(universe, box, bonds, is_hydrogen), bonds[~is_hydrogen[bonds].any(axis=1)]
    if np.not_equal(*universe.atoms.resindices[bonds.T]).any():  # either a lipid has several residues, or atoms clash
        apart = _by_graph(universe, box, *find_bonds(universe, box, within_residues=True))
        found = max(found, apart, key=lambda kinds: sum(each.atoms.size for each in kinds if len(each.atoms) > RARE))
    if not found and len(heavy) < (~is_hydrogen).sum() / 2:  # few atoms are close enough to be bonded
        found = _by_residue(universe)
    found.sort(key=lambda species: -len(species.atoms))
    for i, stray in enumerate(found):
        namesakes = [each for each in found[:i] if each.residue == stray.residue]
        if len(stray.atoms) <= RARE and sum(len(each.atoms) <= RARE for each in namesakes) >= 2:
            raise ValueError(
                f"The {stray.residue} lipids come out in many different shapes. They are broken by a box that is "
                "missing or wrong, or their atoms clash. Give the right box, or a topology such as a .tpr file."
            )
    return found


def _by_graph(universe: Any, box: np.ndarray | None, bonds: np.ndarray, is_hydrogen: np.ndarray) -> list[Species]:
    size = len(is_hydrogen)
    hydrogens = np.bincount(bonds[is_hydrogen[bonds[:, ::-1]]], minlength=size)
    bonds = bonds[~is_hydrogen[bonds].any(axis=1)]
    graph = sparse.csr_array((np.ones(2 * len(bonds), np.uint64), tuple(np.r_[bonds, bonds[:, ::-1]].T)), (size, size))
    molecule = csgraph.connected_components(graph, directed=False)[1]
    kept = np.flatnonzero(np.isin(np.bincount(molecule), HEAVY_ATOMS)[molecule])
    kept = kept[np.argsort(molecule[kept], kind="stable")]
    graph = graph[kept][:, kept]
    kinds = np.ones(len(kept), np.uint64)
    for _ in range(32):  # each atom's number comes to depend on all that lies within so many bonds
        kinds = (3 * kinds + graph @ kinds + 1) * np.uint64(0x9E3779B97F4A7C15)
        kinds ^= kinds >> np.uint64(29)

    starts, others, kind = graph.indptr.tolist(), graph.indices.tolist(), kinds.tolist()
    groups = defaultdict(list)
    for members in np.split(np.arange(len(kept)), np.flatnonzero(np.diff(molecule[kept])) + 1) if len(kept) else []:
        order, parents = [int(members[kinds[members].argmin()])], [0]
        for place, atom in enumerate(order):  # breadth first, in the order of the atoms' numbers
            new = sorted((a for a in others[starts[atom] : starts[atom + 1]] if a not in order), key=kind.__getitem__)
            order += new
            parents += [place] * len(new)
        groups[tuple(parents), tuple(kinds[order].tolist()), hydrogens[kept[order]].sum()].append(kept[order])

    found = []
    for (parents_of, kinds_of, _), rows in groups.items():
        symmetric = np.unique(np.array(kinds_of, np.uint64), return_inverse=True)[1]
        found += _by_double_bonds(universe, box, Species("", np.array(rows), np.array(parents_of), symmetric))
    return found


def _by_double_bonds(universe: Any, box: np.ndarray | None, species: Species) -> list[Species]:
    """Split lipids of one skeleton by their tails' double bonds, which are 1.34 Å long instead of 1.53."""
    from MDAnalysis.lib.distances import calc_bonds

    links = [max(pair) for tail in species.tails for pair in pairwise(tail[1:])]
    later = np.array(links, int)
    ends = universe.atoms.positions[species.atoms[:, [later, species.parents[later]]].swapaxes(0, 1).reshape(2, -1)]
    lengths = calc_bonds(*ends, box).reshape(len(species.atoms), -1)
    # Single bonds vibrate, so a place counts only if it is short in many lipids, and in all if it is in nearly all.
    short = (lengths < 1.435) & ((lengths < 1.39).sum(axis=0) >= min(max(3, 0.05 * len(lengths)), len(lengths)))
    short |= short.mean(axis=0) > 0.93
    patterns, which = np.unique(short, axis=0, return_inverse=True)
    found = []
    for i, pattern in enumerate(patterns):
        atoms = species.atoms[which == i]
        names = getattr(universe.atoms[np.sort(atoms[0])].residues, "resnames", ["lipid"])
        found.append(replace(species, residue="-".join(names), atoms=atoms, double=tuple(later[pattern].tolist())))
    return found


def _by_residue(universe: Any) -> list[Species]:
    residues = universe.atoms.resindices
    sizes, by_residue = np.bincount(residues), np.argsort(residues, kind="stable")
    names = getattr(universe.residues, "resnames", np.full(len(sizes), "lipid"))
    groups = defaultdict(list)
    for i, stop in enumerate(sizes.cumsum()):
        if sizes[i] in BEADS:
            groups[names[i], sizes[i]].append(by_residue[stop - sizes[i] : stop])
    return [
        Species(str(name), np.array(rows), np.maximum(np.arange(size) - 1, 0), np.arange(size), coarse=True)
        for (name, size), rows in groups.items()
    ]
