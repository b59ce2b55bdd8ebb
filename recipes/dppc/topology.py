"""Translate OpenMM's CHARMM36 DPPC patch into a GROMACS topology and structure."""

import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path

import openmm as mm
from openmm import app, unit

DATA = Path(app.__file__).parent / "data"
FORCE_FIELD = (DATA / "charmm36.xml", DATA / "charmm36" / "water.xml")
LIPIDS, WATERS = 128, 3840

# CHARMM's TIP3P, whose hydrogens have a Lennard-Jones term.
WATER = """
[ moleculetype ]
SOL 2
[ atoms ]
1 OT 1 SOL OW  1 -0.834 15.9994
2 HT 1 SOL HW1 2  0.417  1.008
3 HT 1 SOL HW2 3  0.417  1.008
[ settles ]
1 1 0.09572 0.15139
[ exclusions ]
1 2 3
2 1 3
3 1 2
"""


def patch() -> app.PDBFile:
    """Return the gel-phase patch that ships with OpenMM."""
    return app.PDBFile(str(DATA / "DPPC.pdb"))


def row(*values: object) -> str:
    """Format one line of a topology, in nm, kJ/mol, radians, amu and e."""
    plain = (v.value_in_unit_system(unit.md_unit_system) if unit.is_quantity(v) else v for v in values)
    return " ".join(f"{v:.9g}" if isinstance(v, float) else str(v) for v in plain)


def bonded_terms(system: mm.System, bonds: set[frozenset[int]]) -> Iterator[str]:
    """Yield the bonded sections of one lipid. GROMACS counts atoms from 1."""
    force = {type(f): f for f in system.getForces()}
    springs = {
        frozenset((i, j)): (length, k)
        for f in system.getForces()
        if isinstance(f, mm.HarmonicBondForce)
        for i, j, length, k in map(f.getBondParameters, range(f.getNumBonds()))
    }
    yield "[ bonds ]"
    for i, j in sorted(map(sorted, bonds)):
        yield row(i + 1, j + 1, 1, *springs[frozenset((i, j))])

    yield "[ pairs ]"
    pairs = force[mm.CustomBondForce]
    for i, j, (sigma, epsilon) in map(pairs.getBondParameters, range(pairs.getNumBonds())):
        yield row(i + 1, j + 1, 1, sigma, epsilon)

    yield "[ angles ]"  # a spring between an angle's ends is its Urey-Bradley term
    angles = force[mm.HarmonicAngleForce]
    for i, j, k, theta, stiffness in map(angles.getAngleParameters, range(angles.getNumAngles())):
        urey_bradley = springs.get(frozenset((i, k)), (0, 0))
        yield row(i + 1, j + 1, k + 1, 5, theta / unit.degree, stiffness, *urey_bradley)

    yield "[ dihedrals ]"
    propers = force[mm.PeriodicTorsionForce]
    for *atoms, n, phase, k in map(propers.getTorsionParameters, range(propers.getNumTorsions())):
        yield row(*(a + 1 for a in atoms), 9, phase / unit.degree, k, n)

    yield "[ dihedrals ]"  # OpenMM's impropers are k x², GROMACS's k x² / 2
    impropers = force[mm.CustomTorsionForce]
    for *atoms, (k, theta) in map(impropers.getTorsionParameters, range(impropers.getNumTorsions())):
        yield row(*(a + 1 for a in atoms), 2, theta * unit.radian / unit.degree, 2 * k)


def write_inputs(folder: Path) -> None:
    """Write ``topol.top`` and ``patch.gro``, with CHARMM's atom names, into ``folder``."""
    pdb = patch()
    lipid = app.Modeller(pdb.topology, pdb.positions)
    lipid.delete(list(pdb.topology.residues())[1:])
    force_field = app.ForceField(*map(str, FORCE_FIELD))
    system = force_field.createSystem(lipid.topology)

    # The patch's names are mangled (0C21 for C210), so match its atoms to the template by bonds.
    residue, template = next(lipid.topology.residues()), force_field.getMatchingTemplates(lipid.topology)[0]
    neighbours = force_field._buildBondedToAtomList(lipid.topology)
    atoms = [template.atoms[i] for i in app.internal.compiled.matchResidueToTemplate(residue, template, neighbours)]
    names = [a.name[1:] + a.name[0] if a.name[0].isdigit() else a.name for a in residue.atoms()]

    lennard_jones = {
        entry.get("type") or entry.get("class"): (entry.get("sigma"), entry.get("epsilon"))
        for path in FORCE_FIELD
        for entry in ET.parse(path).findall("LennardJonesForce/Atom")
    }
    lines = ["[ defaults ]", "1 2 yes 1.0 1.0", "[ atomtypes ]"]
    for kind in sorted({a.type for a in atoms} | {"OT", "HT"}):
        lines.append(row(kind, 0.0, 0.0, "A", *lennard_jones[kind]))
    lines += ["[ moleculetype ]", "DPPC 3", "[ atoms ]"]
    for i, (atom, name) in enumerate(zip(atoms, names, strict=True)):
        lines.append(
            row(i + 1, atom.type, 1, "DPPC", name, i + 1, atom.parameters["charge"], system.getParticleMass(i))
        )
    lines += bonded_terms(system, {frozenset((a.index, b.index)) for a, b in lipid.topology.bonds()})
    lines += [WATER, "[ system ]", "DPPC bilayer", "[ molecules ]", f"DPPC {LIPIDS}", f"SOL {WATERS}", ""]
    (folder / "topol.top").write_text("\n".join(lines))

    labels = [(r, "DPPC", name) for r in range(LIPIDS) for name in names]
    labels += [(LIPIDS + r, "SOL", name) for r in range(WATERS) for name in ("OW", "HW1", "HW2")]
    lines = ["128 DPPC, 3840 water, CHARMM36, gel", str(len(labels))]
    for i, ((r, kind, name), (x, y, z)) in enumerate(zip(labels, pdb.positions / unit.nanometer, strict=True)):
        lines.append(f"{r + 1:5d}{kind:<5}{name:>5}{i + 1:5d}{x:8.3f}{y:8.3f}{z:8.3f}")
    lines += ["{:10.5f}{:10.5f}{:10.5f}".format(*pdb.topology.getUnitCellDimensions() / unit.nanometer), ""]
    (folder / "patch.gro").write_text("\n".join(lines))
