"""The simulation protocol: GROMACS settings, and the stages that lead to each temperature."""

from dataclasses import dataclass, field

TIME_STEP_PS = 0.004
FRAME_PS = 5
LENGTH_NS = {288: 1.0, 298: 0.3, 308: 0.3, 318: 1.0, 328: 0.3, 338: 0.3, 348: 0.3, 358: 1.0}

INTERACTIONS = {
    "coulombtype": "PME",
    "fourierspacing": 0.16,
    "rcoulomb": 1.2,
    "vdw-modifier": "force-switch",
    "rvdw-switch": 1.0,
    "rvdw": 1.2,
    "nstlist": 25,
}
MINIMISATION = INTERACTIONS | {"integrator": "steep", "emtol": 1000, "nsteps": 500, "constraints": "h-bonds"}
DYNAMICS = INTERACTIONS | {
    "dt": TIME_STEP_PS,
    "constraints": "h-bonds",
    "mass-repartition-factor": 3,
    "tcoupl": "v-rescale",
    "tc-grps": "DPPC SOL",
    "tau-t": "0.5 0.5",
    "pcoupl": "c-rescale",
    "pcoupltype": "semiisotropic",
    "tau-p": 0.51,  # short, because the area relaxes slowly
    "nstpcouple": 5,
    "compressibility": "4.5e-5 4.5e-5",
    "ref-p": "1 1",
    "nstcalcenergy": 250,
    "nstcomm": 250,
    "nstenergy": 250,
    "nstxout-compressed": round(FRAME_PS / TIME_STEP_PS),
    "compressed-x-grps": "heavy",
}
STRETCH = {"ref-p": "-150 1"}
COLD_BANDS = {"half": (1 / 2, 1), "third": (7 / 12, 11 / 12)}  # of the patch's width along x
STRIPE = {  # hold one band of lipids cold, and melt the rest
    "tc-grps": "not_half half SOL",
    "tau-t": "0.1 0.1 0.5",
    "ref-t": "450 270 318",
    "ensemble-temperature-setting": "constant",
    "ensemble-temperature": 318,
}
WIDE_STRIPE = STRIPE | {"tc-grps": "not_third third SOL"}


@dataclass(frozen=True)
class Stage:
    """One GROMACS run, which starts from the last frame of ``start``: a stage, or a structure's file name."""

    name: str
    start: "Stage | str"
    settings: dict[str, object] = field(compare=False)

    def then(self, name: str, kelvin: int, ps: float, changes: dict[str, object] | None = None) -> "Stage":
        """Return the dynamics that follow this stage."""
        return dynamics(name, self, kelvin, ps, changes)

    def origin(self) -> str:
        """Return all that decides this stage's course: the stages before it, and its settings apart from the length."""
        before = self.start if isinstance(self.start, str) else self.start.origin() + mdp(self.start.settings)
        return f"{before}\n{mdp(self.settings | {'nsteps': 'any'})}"


def mdp(settings: dict[str, object]) -> str:
    """Return settings as the text of a GROMACS parameter file."""
    return "".join(f"{key} = {value}\n" for key, value in settings.items())


def dynamics(name: str, start: Stage | str, kelvin: int, ps: float, changes: dict[str, object] | None = None) -> Stage:
    """Return ``ps`` picoseconds at ``kelvin``. A bare or minimised structure gets fresh velocities."""
    settings = DYNAMICS | {"ref-t": f"{kelvin} {kelvin}", "nsteps": round(ps / TIME_STEP_PS), "ld-seed": kelvin}
    if isinstance(start, str) or start.settings is MINIMISATION:
        settings |= {"gen-vel": "yes", "gen-temp": kelvin, "gen-seed": kelvin}
    return Stage(name, start, settings | (changes or {}))


def settled(remake: bool) -> dict[int, Stage]:
    """Return the last stage of equilibration at each temperature, from the patch or the prepared structures."""
    gel = Stage("minimised", "patch.gro", MINIMISATION)
    fluid: Stage | str = "fluid_358K.gro"
    mixed: Stage | str = "coexisting_318K.gro"
    if remake:
        melted = gel.then("melt-400", 400, 160).then("melt-420", 420, 240)
        fluid = melted.then("melt-stretch", 420, 18, STRETCH).then("melt-358", 358, 250)
        striped = gel.then("stripe", 318, 200, STRIPE)
        mixed = striped.then("stripe-stretch", 318, 50, STRIPE | STRETCH).then("stripe-318", 318, 200)
    widened = dynamics("widen", mixed, 318, 60, WIDE_STRIPE | STRETCH)  # the narrow stripe freezes within a nanosecond
    widened = widened.then("widen-more", 318, 30, WIDE_STRIPE | {"ref-p": "-300 1"})
    stages = {
        288: gel.then("settle-288", 288, 100),
        318: widened.then("settle-318", 318, 100),
        358: dynamics("settle-358", fluid, 358, 20),  # it is already at this temperature
    }
    for kelvin, previous, ps in ((298, 288, 100), (308, 298, 50), (348, 358, 100), (338, 348, 100), (328, 338, 50)):
        stages[kelvin] = stages[previous].then(f"settle-{kelvin}", kelvin, ps)
    return stages
