"""Compare the GROMACS topology with OpenMM's CHARMM36, term by term, on the fluid starting structure.

Both use plain 1.2 nm cut-offs for Lennard-Jones, fine PME, flexible lipid bonds and no dispersion correction.
"""

import tempfile
from pathlib import Path

import MDAnalysis as mda
import numpy as np
import openmm as mm
import topology
from openmm import app, unit
from run import Simulator

SETTINGS = """
coulombtype = PME
coulomb-modifier = none
fourierspacing = 0.06
pme-order = 6
ewald-rtol = 1e-6
vdw-modifier = none
rcoulomb = 1.2
rvdw = 1.2
continuation = yes
"""
TERMS = {  # our name: (OpenMM's forces, GROMACS's terms)
    "bonds, angles and Urey-Bradley": (("HarmonicBondForce", "HarmonicAngleForce"), ("Bond", "U-B")),
    "proper dihedrals": (("PeriodicTorsionForce",), ("Proper-Dih.",)),
    "improper dihedrals": (("CustomTorsionForce",), ("Improper-Dih.",)),
    "Lennard-Jones, 1-4": (("CustomBondForce",), ("LJ-14",)),
    "Lennard-Jones, the rest": (("CustomNonbondedForce",), ("LJ-(SR)",)),
    "Coulomb": (("NonbondedForce",), ("Coulomb-14", "Coulomb-(SR)", "Coul.-recip.")),
}


def main() -> None:
    """Print both programs' energies as a Markdown table."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        simulator = Simulator(folder, [])
        (folder / "check.mdp").write_text(SETTINGS)
        simulator.gmx("grompp", "-f", "check.mdp", "-c", "fluid_358K.gro", "-o", "check")
        simulator.gmx("mdrun", "-deffnm", "check", "-rerun", "fluid_358K.gro", "-nt", "1")
        gromacs = {}
        for name, (_, terms) in TERMS.items():
            simulator.gmx("energy", "-f", "check.edr", "-o", "term.xvg", answer="\n".join(terms) + "\n\n")
            gromacs[name] = np.loadtxt(folder / "term.xvg", comments=("#", "@"))[1:].sum()
        frame = mda.Universe(folder / "fluid_358K.gro")

    patch = topology.patch().topology
    patch.setUnitCellDimensions(frame.dimensions[:3] / 10)
    system = app.ForceField(*map(str, topology.FORCE_FIELD)).createSystem(
        patch, app.PME, 1.2 * unit.nanometer, rigidWater=True, ewaldErrorTolerance=1e-6
    )
    for group, force in enumerate(system.getForces()):
        force.setForceGroup(group)
        if isinstance(force, mm.NonbondedForce):
            force.setUseDispersionCorrection(False)
        if isinstance(force, mm.CustomNonbondedForce):
            force.setUseLongRangeCorrection(False)
        elif hasattr(force, "setUsesPeriodicBoundaryConditions"):
            force.setUsesPeriodicBoundaryConditions(True)
        if hasattr(force, "setExceptionsUsePeriodicBoundaryConditions"):
            force.setExceptionsUsePeriodicBoundaryConditions(True)
    context = mm.Context(system, mm.VerletIntegrator(0.001), mm.Platform.getPlatformByName("Reference"))
    context.setPositions(frame.atoms.positions.astype(float) / 10)

    print("| Term | OpenMM (kJ/mol) | GROMACS (kJ/mol) | Relative difference |\n|---|---|---|---|")
    for name, (forces, _) in TERMS.items():
        groups = {f.getForceGroup() for f in system.getForces() if type(f).__name__ in forces}
        energy = context.getState(getEnergy=True, groups=groups).getPotentialEnergy() / unit.kilojoule_per_mole
        print(f"| {name} | {energy:.2f} | {gromacs[name]:.2f} | {abs(gromacs[name] / energy - 1):.0e} |")


if __name__ == "__main__":
    main()
