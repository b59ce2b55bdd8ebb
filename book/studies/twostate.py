# ---
# jupyter:
#   jupytext:
#     comment_magics: false
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
r"""
# One lipid: gel or fluid?

Warm a bilayer of the lipid DPPC past 314 K and it melts. In the cold *gel* the lipids' two tails are straight and tightly
packed; in the warm *fluid* they are crumpled. An old idea, the *two-state model*, says that each single lipid is one or the
other at any moment, and that neighbours tend to agree. But can you tell a lipid's state from its shape?

Walter, Ruscher, Benzerara, Marques and Thalmann {cite:p}`walter2020` trained classifiers on lipids from a cold and a hot
simulation, and used them to watch a bilayer melt. This chapter rebuilds their study, puts the two-state model to harder
tests, and ends with a tool for your own simulations. Figure numbers follow their preprint, arXiv:1907.05788.

**Our simulations are not the authors'.** We use the same force field, but 128 lipids instead of 212, and runs of at most a
nanosecond instead of 60. Each run starts in the phase expected at its temperature, and the one at 318 K from a
stripe of fluid in a gel, so **the melting point is an input here**. Our gel is also neatly tilted, where theirs is rippled. To use
their runs, download the `.xtc` and `.tpr` files of doi:10.5281/zenodo.3950029 into one folder, give it as `runs`, and
raise `frames`.

**You will learn** how to turn a molecule into features, how a careless split flatters a score, how to tell a real
fluctuation from a classifier's slip, and how to fit an Ising model to data.

**You need** NumPy, the Ising model, and the idea of training and test sets.

**It runs** in under a minute on two cores. Lengths are in ångströms (10 Å = 1 nm), and ± is one standard error.
"""

# %% tags=["parameters"]
runs: str = ""  # A folder of runs named like dppc_288k.xtc, in place of the bundled ones (path)
training_kelvin: tuple[int, int] = (288, 358)  # The runs that stand for gel and for fluid (K; 200 to 499)
mixed_kelvin: int = 318  # The run in which both phases meet (K; 200 to 499)
training_size: int = 424  # Conformations drawn, of which 80% train (40 to 10000)
pair_rank: int = 6  # Bonds between the two atoms of each distance (2 to 20)
lag: int = 1  # Frames between the two labels of a flip (1 to 100)
frames: int = 60  # How many of each run's last frames to use, at most (20 to 5000)
validations: int = 10  # Repeats of the validation (3 to 200)
topology: str = ""  # Your structure or topology, such as a .gro or .tpr file (path)
trajectory: str = ""  # Your trajectory (path)
lipid: str = ""  # The lipid to classify in your system; by default every one that the model knows
references: str = ""  # A folder with a run of your lipid in each phase, named like gel.xtc and fluid.xtc (path)
seed: int = 0  # Seed of all random numbers (0 to 4e9)

# %%
import itertools
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from scipy import optimize, signal, special

from lipidlab import style, twostate
from lipidlab.estimate import Estimate
from lipidlab.report import Report, published
from lipidlab.twostate import cells, chain, files, ising, markov, measuring, plots, shapes
from lipidlab.twostate.chain import DecisionChain

if trajectory and not topology:
    raise ValueError("Give the topology that goes with your trajectory.")
mine = twostate.read(topology or twostate.bundled(twostate.runs.MIXED), trajectory or None, lipid)
phases = (
    {name: twostate.read(*paths, lipid) for name, paths in files.runs_in(references).items()} if references else None
)
my_states = twostate.classify(mine, phases)  # now, so that a file which cannot be classified is refused at once

data = twostate.runs.load_all(runs, frames, needed=(*training_kelvin, mixed_kelvin))
cold, hot, mixed = (data[kelvin] for kelvin in (*training_kelvin, mixed_kelvin))
dppc, count = cold.species, cold.positions.shape[1]
if lag >= len(mixed.positions):
    raise ValueError(f"lag must be less than the {len(mixed.positions)} frames in use.")
rng = np.random.default_rng(seed)

moved = {"the temperatures": (*training_kelvin, mixed_kelvin) != (288, 358, 318), "the pair rank": pair_rank != 6}
report = Report("twostate", changed=[name for name in moved if moved[name]])

# %% [markdown]
r"""
## The usual number is not enough

The usual measure of a lipid's order is

$$
S_\text{mol} = \Big\langle \tfrac32 \cos^2\theta - \tfrac12 \Big\rangle,
$$

averaged along both tails, where $\theta$ is the angle between a piece of tail and the bilayer's normal. It is 1 for
upright, straight tails, and 0 for random ones.
"""

# %%
s_cold, s_hot = (shapes.order(run.positions, dppc).mean(axis=-1) for run in (cold, hot))  # frames by lipids
cut, _ = chain.best_threshold(s_cold, s_hot)

# %% tags=["hide-input", "remove-output"]
ENDS = list(zip((cold, hot), training_kelvin, plots.COLOURS, strict=True))


def over_lipids(values):
    """The mean of an array (frames, lipids). Frames resemble each other, so the error comes from the lipids."""
    return Estimate.of_mean(values.mean(axis=0))


def threshold_score(column):
    """The balanced accuracy of one cut, chosen on half of the molecules and scored on the other half."""
    right = np.zeros(count)
    for half in (0, 1):
        at, above = chain.best_threshold(cold[column][:, half::2], hot[column][:, half::2])
        gel, fluid = (((run[column][:, 1 - half :: 2] > at) == above).mean(axis=0) for run in (cold, hot))
        right[1 - half :: 2] = (1 - gel + fluid) / 2
    return Estimate.of_mean(right)


def histograms(ax, column, label):
    """Both training runs' distributions, with their overlap shaded and the best cut dashed."""
    edges = np.linspace(*np.percentile(np.r_[cold[column], hot[column]], (0.05, 99.95)), 50)
    heights = [np.histogram(run[column], edges, density=True)[0] for run in (cold, hot)]
    ax.stairs(np.minimum(*heights), edges, fill=True, color="0.85")
    for height, (_, kelvin, colour) in zip(heights, ENDS, strict=True):
        ax.stairs(height, edges, color=colour, linewidth=1.5, label=f"{kelvin} K")
    ax.axvline(chain.best_threshold(cold[column], hot[column])[0], color="k", linestyle="--", linewidth=1)
    ax.set(xlabel=label, ylabel="probability density")
    ax.legend()


def placed(run, frame=-1):
    """One frame's lipids, with the midplane at z = 0, and their layout."""
    return measuring.located(run.chunk(frame))[:2]


fig, axes = plt.subplots(2, 2, figsize=(style.WIDTH, 5.2), width_ratios=(1, 1.15))
for (side, single), (run, kelvin, colour) in zip(axes, ENDS, strict=True):
    whole, layout = placed(run)
    lipids, (a, b, _) = whole[0][0] + layout.shifts[0, :, None], run.boxes[-1]
    lipids -= np.floor(lipids.mean(axis=1, keepdims=True)[..., :2] / [a[0], b[1]]) @ [a, b]
    axis = shapes.long_axis(lipids, dppc)
    view = np.abs(axis[:, :2]).mean(axis=0).argmax()  # look across the tilt
    front = np.argsort(lipids[:, :, 1 - view].mean(axis=1))[: min(count // 3, 70)]
    plots.sticks(side, lipids[front][..., [view, 2]], dppc, colour)
    side.set(xlim=(-12, a[0] + 12), ylim=(-30, 30), xlabel="Å", ylabel="z (Å)", title=f"{kelvin} K")
    picks = np.argsort(run["s_mol"][-1])[(np.array([0.05, 0.35, 0.65, 0.95]) * count).astype(int)]
    upright = (lipids - lipids.mean(axis=1, keepdims=True))[picks][..., [view, 2]] * np.sign(axis[picks, 2])[
        :, None, None
    ]
    plots.sticks(single, upright + np.c_[range(0, 80, 20), [0] * 4][:, None], dppc, colour, width=1.4)
    for i, pick in enumerate(picks):
        single.text(20 * i, -21, f"{run['s_mol'][-1, pick]:.2f}", ha="center")
    single.set(xlim=(-14, 74), ylim=(-23, 20))
    single.set_axis_off()
report.figure("fig-1", fig, alt="A cold bilayer with straight, tilted tails, and a hot one with tangled tails.")

fig, ax = plt.subplots(figsize=(5.5, 3.2))
histograms(ax, "s_mol", r"$S_\mathrm{mol}$")
report.figure("fig-2", fig)

scores = {column: threshold_score(column) for column in ("s_mol", "area", "elongation", "s_own")}
tilt = np.degrees(np.arccos(np.abs(shapes.long_axis(cold.positions, dppc)[..., 2]))).mean()
TILTED = f"The cold run's lipids tilt by {tilt:.0f}°, which lowers S_mol without disordering them."
NEAT = "The paper's cold phase is a ripple with many disordered lipids; the bundled one is a uniform, tilted gel."
report.claim("smol-threshold", cut, TILTED)
report.claim("smol-error", Estimate(1 - scores["s_mol"].value, scores["s_mol"].error), TILTED)
report.claim("area-accuracy", scores["area"], NEAT)
report.claim("elongation-accuracy", scores["elongation"], NEAT)
report.values(tilt=f"{tilt:.0f}", **{f"cut-{name}": f"{score.value:.0%}" for name, score in scores.items()})

# %% [markdown]
r"""
```{glue:figure} fig-1
:name: twostate-fig-1
:alt: Side views of a cold bilayer with straight, tilted tails and a hot one with tangled tails, each beside four single lipids.

**Fig. 1 of the paper.** A slice of each bilayer, and single lipids from it with their $S_\text{mol}$. The dots are phosphorus.
```

```{glue:figure} fig-2
:name: twostate-fig-2
:alt: Two overlapping distributions of the order parameter, with a dashed threshold between their peaks.

**Fig. 2 of the paper.** Any cut gets the gray overlap wrong.
```

The best cut on $S_\text{mol}$ sorts only {glue:text}`cut-s_mol` of lipids into the right run. Look at Fig. 1: the cold lipids
lean by {glue:text}`tilt`°, and $S_\text{mol}$ cannot tell a leaning tail from a crumpled one. A cut on the area that a lipid
takes up scores {glue:text}`cut-area`, and one on its length {glue:text}`cut-elongation` (Fig. S5). In the paper, whose cold
phase is a ripple, both did worse than $S_\text{mol}$.

## Let a machine look at the shape

A classifier should not care where a lipid is, or which way it points. The paper removes both in two ways. *Coordinates*
give each of the 50 *heavy* atoms (all but hydrogen) a height along the lipid's own long axis, and a distance from that axis. *Distances* are those
between all atoms six bonds apart.
"""

# %%
one = cold.positions[0, 0]  # the first lipid of the first frame
pairs = dppc.pairs(pair_rank)
print(f"{shapes.coordinates(one, dppc).size} coordinates and {shapes.distances(one, pairs).size} distances")

# %% [markdown]
r"""
Four classifiers learn from these, with every cold lipid labelled gel and every hot one fluid. *Naive Bayes* fits a bell
curve to each distance. *Nearest neighbours* lets the five most similar training shapes vote. Two *support vector machines*
(SVMs) draw curved boundaries, one in each space. A *decision chain* then asks them in turn: the distance SVM's "gel" is
final, then the coordinate SVM's "fluid", then naive Bayes's "gel", and otherwise the neighbours decide.

Like the paper we train on 80% of 424 shapes. We hold a fifth of the *molecules* out of training, score on those, and repeat.
"""


# %%
def trained(molecules):
    """A chain that has seen only these molecules."""
    examples = chain.draw(cold.positions[:, molecules], hot.positions[:, molecules], round(0.8 * training_size), rng)
    return DecisionChain(dppc, pair_rank).fit(*examples)


METHODS, recalls = (*chain.METHODS, "decision chain"), []
for _ in range(validations):
    held, kept = np.split(rng.permutation(count), [count // 5])
    model = trained(kept)
    shapes_held, is_fluid = chain.draw(cold.positions[:, held], hot.positions[:, held], 1000, rng)
    right = np.r_[model.votes(shapes_held), [model.predict(shapes_held)]] == is_fluid
    recalls.append([right[:, ~is_fluid].mean(axis=1), right[:, is_fluid].mean(axis=1)])
recalls = np.array(recalls)  # repeat, true phase, classifier


# %% tags=["hide-input", "remove-output"]
def repeated(values):
    """The mean over repeats. They share molecules, so the error has Nadeau and Bengio's correction."""
    return Estimate(values.mean(), values.std(ddof=1) * np.sqrt(1 / len(values) + 1 / 4))


fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 2.6), sharey=True, sharex=True)
for phase, (ax, (_, kelvin, colour)) in enumerate(zip(axes, ENDS, strict=True)):
    found = [repeated(100 * column) for column in recalls[:, phase].T]
    ax.errorbar([e.value for e in found], METHODS, xerr=[e.error for e in found], fmt="o", color=colour)
    ax.set(xlabel=f"{kelvin} K lipids called {('gel', 'fluid')[phase]} (%)", ymargin=0.15)
axes[0].invert_yaxis()
report.figure("fig-s3", fig)
report.claim("pairs", len(pairs))
report.claim("accuracy", repeated(recalls[:, :, -1].mean(axis=1)), NEAT)
report.claim("gel-recall", repeated(recalls[:, 0, -1]), NEAT)
report.claim("fluid-recall", repeated(recalls[:, 1, -1]), NEAT)
report.values(accuracy=repeated(100 * recalls[:, :, -1].mean(axis=1)))

# %% [markdown]
r"""
```{glue:figure} fig-s3
:name: twostate-fig-s3
:alt: Scores of four classifiers and their chain, in each phase; most are above ninety percent.

**Fig. S3 of the paper**, with the chain added. It is right for {glue:text}`accuracy`% of held-out lipids, about the
same as its best members, and leans towards gel.
```

## Watching the bilayer melt

Now we label every lipid in every run. Five chains share the work, so that each molecule is labelled by one that never saw
it. For comparison, we give each lipid its *Voronoi cell*: the area, or volume, that is nearer to its centre than to any other.
"""

# %%
fluid = {kelvin: np.zeros(run.positions.shape[:2], bool) for kelvin, run in data.items()}
folds = rng.permutation(count) % 5
for fold in range(5):
    model = trained(folds != fold)
    for kelvin, run in data.items():
        fluid[kelvin][:, folds == fold] = model.predict(run.positions[:, folds == fold])


# %% tags=["hide-input", "remove-output"]
def over_time(values):
    """The mean of an array (frames, lipids), with the error from five stretches of time."""
    return Estimate.of_mean([block.mean() for block in np.array_split(values, 5)])


def curve(ax, x, estimates, **look):
    ax.errorbar(x, [e.value for e in estimates], [e.error for e in estimates], **{"fmt": "o-"} | look)


def top_view(ax, kelvin, frame=-1):
    layout = placed(data[kelvin], frame)[1]
    upper = layout.leaflets[0] == cells.UPPER
    colours = plots.COLOURS[1 * fluid[kelvin][frame, upper]]
    return plots.leaflet(ax, layout.centres[0, upper], data[kelvin].boxes[frame], colours)


kelvins = np.array(list(data))
share = {kelvin: max(over_time(fluid[kelvin]), over_lipids(fluid[kelvin]), key=lambda e: e.error) for kelvin in data}
means = {name: [over_time(run[name]) for run in data.values()] for name in ("area", "volume")}
x_fluid, areas, volumes = ([e.value for e in each] for each in (share.values(), *means.values()))
authors = published("dppc_published_runs")
KEY = [Patch(color=colour, label=name) for colour, name in zip(plots.COLOURS, ("gel", "fluid"), strict=True)]

fig = plt.figure(figsize=(style.WIDTH, 5.8))
(top, bottom), ends = fig.subplots(2, 3), {}
curve(top[0], kelvins, share.values(), color="k")
top[0].set(ylabel="fluid fraction", ylim=(0, 1), title="a")
for ax, name, unit, values in zip(top[1:], means, ("Å²", "Å³"), (areas, volumes), strict=True):
    slope, gel_value = np.polyfit(x_fluid, values, 1)
    ends[name] = f"{gel_value:,.0f} and {gel_value + slope:,.0f} {unit}"
    curve(ax, kelvins, means[name], fmt="o", color="k", label="ours")
    ax.plot(kelvins, gel_value + slope * np.array(x_fluid), color=style.RED, label="two states")
    ax.set(ylabel=f"{name} per lipid ({unit})", title="bc"[name == "volume"])
top[1].plot(authors.kelvin, authors.area_per_lipid_A2, "s", color=style.GRAY, fillstyle="none", label="authors")
top[1].legend(fontsize=8, handlelength=1, loc="lower right")
for ax in top:
    ax.set_xlabel("temperature (K)")
for ax, letter, kelvin in zip(bottom, "def", sorted((*training_kelvin, mixed_kelvin)), strict=True):
    top_view(ax, kelvin).set_title(f"{letter}  {kelvin} K")
fig.legend(handles=KEY, loc="outside lower center", ncols=2)
report.figure("fig-3", fig)

report.claim("fluid-288", share[training_kelvin[0]], NEAT)
report.claim("fluid-318", share[mixed_kelvin])
report.claim("fluid-358", share[training_kelvin[1]], NEAT)
report.claim(
    "area-tracks-fluid",
    np.corrcoef(x_fluid, areas)[0, 1],
    "The runs are too short for the area to settle.",
    "Much of this follows from the prepared starts.",
)
report.claim("area-358", over_time(hot["area"]))
report.claim("volume", np.interp(323, kelvins, volumes), "The paper does not say where its ghosts' mirror lies.")
report.values(
    **{f"two-{name}": text for name, text in ends.items()}, **{"minority": f"{share[training_kelvin[0]].value:.1%}"}
)


def sigmoid(kelvin, low, rise, middle, width):
    return low + rise * special.expit((kelvin - middle) / width)


start, limits = (min(areas), np.ptp(areas), mixed_kelvin, 5), ((0, 0, kelvins[0], 1), (200, 200, kelvins[-1], 50))
fit = optimize.least_squares(lambda p: sigmoid(kelvins, *p) - areas, start, bounds=limits)
spread = np.sqrt(np.linalg.pinv(fit.jac.T @ fit.jac)[2, 2] * 2 * fit.cost / max(len(areas) - 4, 1))
report.claim("melting-point", Estimate(fit.x[2], spread))


def frame(kelvin, step):
    fig, ax = plt.subplots(
        figsize=(3.4, 3.6), layout="none", gridspec_kw={"left": 0, "right": 1, "bottom": 0, "top": 0.92}
    )
    top_view(ax, kelvin, step).set_title(f"{fluid[kelvin][step].mean():.0%} of all lipids are fluid (green)", y=1)
    return fig


steps = range(-10, 0)
sliders = {"Temperature (K)": list(map(str, data)), "Frame": [str(i + 11) for i in steps]}
report.explorer(
    "The upper leaflet's cells, coloured by state.", sliders, itertools.starmap(frame, itertools.product(data, steps))
)

# %% [markdown]
r"""
```{glue:figure} fig-3
:name: twostate-fig-3
:alt: Fluid fraction, area and volume all step up together with temperature, above three mosaics that go from blue to green.

**Fig. 3 of the paper.** The lines in b and c give each state one fixed area and volume. The authors' areas are from the NMRlipids
Databank; our fluid starts were stretched towards them, so that agreement proves little. Below is the upper leaflet, seen from above. Errors from such short runs miss any slow drift.
```

The classifier saw only single lipids' shapes, yet its fluid fraction follows the whole bilayer's area. The fit gives gel
and fluid lipids {glue:text}`two-area`, and {glue:text}`two-volume`. Two fixed states cannot
show that the fluid itself swells with heat. Step through the last ten frames of each run, and watch which lipids flicker.

```{glue} explorer
```

## Lipids flip where their neighbours disagree

If neighbours pull on each other, a lipid should change state most easily at a domain's edge. Two lipids are neighbours if
their cells in three dimensions share a face of over 1% of each cell's surface. That includes a couple in the other leaflet.
In the mixed run, we count each lipid's gel and fluid neighbours, and see what it
is a moment later.
"""

# %%
state = fluid[mixed_kelvin]
n_gel, n_fluid = ising.surroundings(state, mixed.neighbours)[:, :-lag]
now, later = state[:-lag], state[lag:]
fates = {
    "fluid stays fluid": now & later,
    "fluid turns gel": now & ~later,
    "gel stays gel": ~now & ~later,
    "gel turns fluid": ~now & later,
}

# %% tags=["hide-input", "remove-output"]
fig, axes = plt.subplots(1, 4, figsize=(style.WIDTH, 2.7), sharey=True)
for ax, (name, chosen) in zip(axes, fates.items(), strict=True):
    counts = np.histogram2d(n_gel[chosen], n_fluid[chosen], np.arange(15) - 0.5)[0]
    image = ax.imshow(100 * counts / max(chosen.sum(), 1), origin="lower", cmap="Greys", vmin=0, vmax=10)
    ax.plot(*(np.sum(n[chosen]) / max(chosen.sum(), 1) for n in (n_fluid, n_gel)), "+", color=style.RED, markersize=9)
    ax.set(
        title=f"{name}\n({chosen.sum():,} times)",
        xlabel="fluid neighbours",
        xticks=range(0, 13, 4),
        yticks=range(0, 13, 4),
    )
axes[0].set_ylabel("gel neighbours")
fig.colorbar(image, label="% of cases", shrink=0.7, extend="max")
report.figure("fig-4", fig)


def commonest(values):
    return np.bincount(values, minlength=1).argmax()


report.claim("fluid-neighbours", commonest(n_fluid[now & later]))
report.claim("gel-neighbours", commonest(n_gel[~now & ~later]))
mostly = f"Only {state.mean():.0%} of this run's lipids are fluid, against the paper's half, so there is more gel beside every lipid."
report.claim("flip-neighbours", commonest(n_gel[now != later]), mostly)
for i, chosen in enumerate(fates.values()):
    sums = np.c_[(n_fluid * chosen).sum(axis=0), ((n_gel + n_fluid) * chosen).sum(axis=0)]  # a row per lipid
    report.values(**{f"around-{i}": Estimate.jackknife(lambda mean: 100 * mean[0] / max(mean[1], 1e-9), sums)})
report.values(**{"around-all": f"{state.mean():.0%}"})

# %% [markdown]
r"""
```{glue:figure} fig-4
:name: twostate-fig-4
:alt: Four histograms of neighbour counts. Those of fluid lipids lie further towards fluid neighbours than those of gel lipids.

**Fig. 4 of the paper.** Each lipid's surroundings, by what it does next. The crosses are the means.
```

In this run {glue:text}`around-all` of the lipids are fluid. A fluid lipid's neighbours are {glue:text}`around-0`% fluid if it
is about to stay so, but {glue:text}`around-1`% if it is about to turn. For a gel lipid the figures are {glue:text}`around-2`% and
{glue:text}`around-3`%. So flips happen where neighbours disagree, which the paper reads as a local field at
work. But lipids at an edge may also just have in-between shapes, which the classifier calls now one thing, now the other.

## Beyond the paper

### A score that flatters

Frames 5 ps apart are nearly copies. If you pool them and split at random, each test lipid has its own twin in the training
set. Here we take 20 successive frames of 40 molecules, and split them both ways.
"""

# %%
leaks = []
for _ in range(validations):
    molecules = rng.choice(count, min(40, count), replace=False)
    pool = np.stack([run.positions[-20:, molecules] for run in (cold, hot)])  # phase, frame, molecule
    phase, _, molecule = np.indices(pool.shape[:3])
    for split, test in (("at random", rng.random(phase.shape) < 0.2), ("by molecule", molecule % 5 == 0)):
        model = DecisionChain(dppc, pair_rank).fit(pool[~test], phase[~test] == 1)
        wrong = np.r_[model.votes(pool[test]), [model.predict(pool[test])]] != phase[test]
        leaks.append({"split": split} | dict(zip(METHODS, 100 * wrong.mean(axis=1), strict=True)))

# %% tags=["hide-input", "remove-output"]
report.table("leak", pd.DataFrame(leaks).groupby("split").agg(lambda errors: str(Estimate.of_mean(errors))))

fig, ax = plt.subplots(figsize=(5.5, 3.2))
histograms(ax, "s_own", "order about the lipid's own axis")
report.figure("own-axis", fig)
by_chain = (1 - fluid[training_kelvin[0]].mean(axis=0) + fluid[training_kelvin[1]].mean(axis=0)) / 2
report.values(
    **{
        "own-axis-score": Estimate(100 * scores["s_own"].value, 100 * scores["s_own"].error),
        "chain-score": Estimate.of_mean(100 * by_chain),
    }
)

# %% [markdown]
r"""
```{glue:figure} leak
:name: twostate-leak
Percent of test lipids misjudged. A random split hides errors, most of all those of methods that remember examples. Every
other score in this chapter is split by molecule.
```

### Does it need machine learning?

$S_\text{mol}$ failed because of tilt. So measure $\theta$ from the lipid's own long axis instead of from the normal.

```{glue:figure} own-axis
:name: twostate-own-axis
:alt: Two well separated distributions of the order about each lipid's own axis.

Fig. 2 again, with the tilt taken out.
```

One cut on this number is right for {glue:text}`own-axis-score`% of held-out lipids, and the whole decision chain for
{glue:text}`chain-score`%. Most of what the machine gains comes from the first step, ignoring orientation. Its merit is that
it needed no one to guess the right number.

### Are the "thermal excitations" real?

Even in the cold run, {glue:text}`minority` of the labels are fluid. The paper takes such lipids for real, brief
excitations. But that share is also, by definition, the classifier's error on that run. One frame cannot tell the two apart;
time might. If slips come and go at random while a real state lasts, lifetimes will show it.

A *hidden Markov model* has both: a true state that flips with some small chance per frame, and a label that is wrong with
another. First we check that fitting it recovers known lifetimes from noisy labels, in runs of our size.
"""

# %%
recovered = []
for lifetime in (3, 10, 30):  # of the fluid state, in frames; a fifth of the lipids are fluid
    truth = markov.Markov(leave=(0.25 / lifetime, 1 / lifetime), wrong=(0.05, 0.1), fluid=0.2)
    trials = [truth.simulate(*state.shape, seed=(seed, trial))[1] for trial in range(8)]
    recovered.append((lifetime, trials, [markov.fit(labels).lifetimes[1] for labels in trials]))

# A control with only one state: random wandering, as slow as the cold lipids' own order, cut at the same share.
own = cold["s_own"] - cold["s_own"].mean()
memory = np.mean(own[1:] * own[:-1]) / own.var()
wander = signal.lfilter([1], [1, -memory], rng.normal(size=(500 + len(own), count)), axis=0)[500:]
control = wander > np.quantile(wander, 1 - fluid[training_kelvin[0]].mean())

series = {f"{kelvin} K": fluid[kelvin] for kelvin in sorted((*training_kelvin, mixed_kelvin))} | {"Control": control}
hidden = {name: markov.fit(labels) for name, labels in series.items()}


# %% tags=["hide-input", "remove-output"]
def stay(labels):
    """The mean number of frames for which a True label lasts."""
    return labels[:-1].sum() / max((labels[:-1] & ~labels[1:]).sum(), 1)


fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3.2), width_ratios=(1, 1.6))
true = [each[0] for each in recovered]
axes[0].plot((2, 40), (2, 40), color=style.GRAY, linewidth=0.8)
curve(
    axes[0],
    true,
    [Estimate(np.mean(fits), np.std(fits, ddof=1)) for *_, fits in recovered],
    fmt="o",
    label="hidden Markov",
)
axes[0].plot(
    true, [np.mean(list(map(stay, trials))) for _, trials, _ in recovered], "s", color=style.RED, label="raw labels"
)
axes[0].set(
    xscale="log", yscale="log", xlabel="true lifetime (frames)", ylabel="estimate (frames)", title="a  Simulated labels"
)
axes[0].set(xticks=true, yticks=true, xticklabels=true, yticklabels=true)
axes[0].minorticks_off()
axes[0].legend()
labels, step = fluid[training_kelvin[0]], np.diff(cold["time"][:2, 0])[0]
busiest = np.argsort(-labels.sum(axis=0))[:25]
report.values(busiest=f"{labels[:, busiest[:5]].sum() / max(labels.sum(), 1):.0%}")
picture = to_rgba_array(plots.COLOURS)[1 * labels[:, busiest].T]
axes[1].imshow(picture, aspect="auto", extent=(0, step * len(labels), len(busiest) + 0.5, 0.5))
axes[1].set(xlabel="time (ps)", ylabel="lipid", title=f"b  The most often fluid lipids at {training_kelvin[0]} K")
report.figure("lifetimes", fig)

rows = {}
for name, fitted in hidden.items():
    rare = int(series[name].mean() < 0.5)  # 1 if fluid is the minority
    labels = series[name] == rare
    samples = [markov.fit(series[name][:, rng.integers(count, size=count)]).lifetimes[rare] for _ in range(20)]
    really = fitted.posterior(series[name]) if rare else 1 - fitted.posterior(series[name])
    rows[f"{name}, {('gel', 'fluid')[rare]}"] = {
        "labels (%)": 100 * labels.mean(),
        "label lifetime (ps)": step * stay(labels),
        "if independent (ps)": step / (1 - labels.mean()),
        "hidden state (%)": str(over_lipids(100 * really)),
        "hidden lifetime (ps)": "{:.0f} ({:.0f} to {:.0f})".format(
            step * fitted.lifetimes[rare], *step * np.percentile(samples, (16, 84))
        ),
        "labels that are slips (%)": round(100 * (1 - really[labels].sum() / max(labels.sum(), 1))),
    }
report.table("excitations", pd.DataFrame.from_dict(rows, orient="index").rename_axis("minority"), digits=2)
report.values(
    slips=f"{next(iter(rows.values()))['labels that are slips (%)']}%", watched=f"{step * len(cold.positions):,.0f}"
)

# %% [markdown]
r"""
```{glue:figure} lifetimes
:name: twostate-lifetimes
:alt: Fitted lifetimes lie on the diagonal while raw ones fall far below it, beside rows of blue with green streaks and specks.

Noise chops long stays into short ones, and the model sees through it (a; the bars are the spread of eight trials). Real
labels show both lone specks and lasting streaks of fluid, in green (b).
```

```{glue:figure} excitations
:name: twostate-excitations
The rarer state's raw labels, how long they would last if each frame were independent, and the fitted hidden state. The control has
no second state at all. The ranges are 68% intervals from resampling
the lipids.
```

The labels last longer than independent slips would, and the model puts only {glue:text}`slips` of the cold run's fluid labels
down to such slips. So these lipids really do keep an unusual shape for a while. But now read the last row. A single state that
merely wanders, cut by a threshold, also gives lasting labels and a hidden "state". **Lifetimes rule out random noise; they do not
show that there are two states.**

The cold run's hidden state does outlast the control's. But the control treats all lipids alike, and here just five of them
hold {glue:text}`busiest` of the fluid labels. They may be in a second state, or be packing defects left from the start:
{glue:text}`watched` ps is too short to tell.

### Testing the two-state model itself

Give each lipid $s = +1$ if it is fluid and $-1$ if gel. The two-state model is the Ising model, with the energy
$-J\sum s s' - h\sum s$ in units of $kT$, where the first sum is over neighbours. It predicts that the log odds of being fluid are a
straight line,

$$
\ln\frac{P(\text{fluid})}{P(\text{gel})} = 2J\,(n_\text{fluid} - n_\text{gel}) + 2h,
$$

so a logistic regression gives the coupling $J$ and the field $h$. Again we first test the fit, on states simulated with a
known $J$ on our own graph of neighbours.
"""


# %%
def coupling(states, links):
    """J and h, with errors from leaving out each fifth of the frames, or of the lipids if those are larger."""
    columns, errors = np.stack([states, *ising.surroundings(states, links)]), []
    for axis in (1, 2):
        fifths = np.array_split(range(columns.shape[axis]), 5)
        errors.append(2 * np.std([ising.fit(*np.delete(columns, fifth, axis)) for fifth in fifths], axis=0))
    return [Estimate(*pair) for pair in zip(ising.fit(*columns), np.max(errors, axis=0), strict=True)]


known = (0, 0.05, 0.1, 0.15, 0.2)
simulated = [ising.simulate(J, 0, mixed.neighbours, state.shape, seed=seed) for J in known]
fitted = {kelvin: coupling(fluid[kelvin], run.neighbours) for kelvin, run in data.items()}

# %% tags=["hide-input", "remove-output"]
fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3.1))
axes[0].axline((0, 0), slope=1, color=style.GRAY, linewidth=0.8)
curve(axes[0], known, [coupling(states, mixed.neighbours)[0] for states in simulated], fmt="o", label="true states")
noisy = [states ^ (rng.random(states.shape) < 0.05) for states in simulated]
curve(
    axes[0],
    known,
    [coupling(states, mixed.neighbours)[0] for states in noisy],
    fmt="s",
    color=style.RED,
    label="5% mislabelled",
)
axes[0].set(xlabel="true J (kT)", ylabel="fitted J (kT)", title="a  Simulated states")
axes[0].legend(handletextpad=0, loc="upper left")
(J, h), excess = fitted[mixed_kelvin], np.subtract(*ising.surroundings(state, mixed.neighbours)[::-1])
seen = [n for n in np.unique(excess) if (excess == n).sum() >= 30]
blocks = np.array(
    [[((excess[:, g::8] == n).sum(), state[:, g::8][excess[:, g::8] == n].sum()) for n in seen] for g in range(8)]
)
curve(
    axes[1],
    seen,
    [Estimate.jackknife(lambda m: m[1] / max(m[0], 1e-9), blocks[:, i]) for i in range(len(seen))],
    fmt="o",
    color="k",
)
axes[1].plot(seen, special.expit(2 * (J.value * np.array(seen) + h.value)), color=style.RED, label="Ising")
axes[1].set(xlabel="fluid less gel neighbours", ylabel="share that is fluid", title=f"b  {mixed_kelvin} K")
axes[1].legend()
axes[2].axhline(0, color=style.GRAY, linewidth=0.8)
curve(axes[2], kelvins, [pair[0] for pair in fitted.values()], color="k")
axes[2].set(xlabel="temperature (K)", ylabel="fitted J (kT)", title="c  Every run")
report.figure("ising", fig)
report.table("couplings", pd.DataFrame(fitted, ["J (kT)", "h (kT)"]).T.map(str).rename_axis("temperature (K)"))
report.values(
    **{"J-mixed": J, "h-mixed": h, "J-hot": fitted[training_kelvin[1]][0], "h-hot": fitted[training_kelvin[1]][1]},
    neighbours=f"{len(mixed.neighbours) / state.size:.1f}",
    **{"J-least": f"{state.size / len(mixed.neighbours):.2f}"},
)

# %% [markdown]
r"""
```{glue:figure} ising
:name: twostate-ising
:alt: The fit recovers known couplings, the mixed run follows an S-shaped curve, and the fitted coupling varies with temperature.

The fit recovers a known coupling, and wrong labels bias it low (a). The fitted line, drawn as a probability, against the mixed run (b), and the
coupling in each run (c). The gel runs hold too few fluid lipids to fix it.
```

In the mixed run $J$ = {glue:text}`J-mixed` and $h$ = {glue:text}`h-mixed`. To separate into phases, an Ising model with
{glue:text}`neighbours` neighbours needs a $J$ above one over that number, {glue:text}`J-least`, and in a thin sheet about half as
much again. Wrong labels hide some of $J$, so we cannot say on which side of that line it lies. It is also poor evidence: we melted part of that
bilayer ourselves, it is still freezing back, and *any* prepared patch makes neighbours agree.
In the hot run, whose
labels do renew themselves, $J$ = {glue:text}`J-hot` and $h$ = {glue:text}`h-hot`. The simplest two-state model has one $J$ at all
temperatures, and leaves melting to $h$. A fair test of that needs runs long enough for domains to form and dissolve.

````{dropdown} J and h in every run
```{glue:figure} couplings
:name: twostate-couplings
The errors miss whatever is slower than a run. In the gel runs, a handful of fluid lipids decides the fit.
```
````

## Your own system

`lipidlab run twostate -p topology run.gro -p trajectory run.xtc` analyses your simulation here. It needs no training data
for a PC with saturated tails of 12 to 24 carbons, in an atomistic or united-atom force field: a small model, trained on the bundled runs, reads
how straight and how parallel the tails are. It knows only gel and fluid, so it would call Lo gel. For other lipids or
phases, give `references`. {glue:text}`whose`
"""

# %%
try:
    table, problem = my_states.merge(twostate.measure(mine)), ""
except ValueError as error:  # a vesicle, or no box
    table, problem = my_states, str(error)

# %% tags=["hide-input", "remove-output"]
report.table("your-lipids", table.drop(columns=["s_own", "elongation"], errors="ignore"), rows=5)
names = list(table.state.cat.categories)
others = itertools.cycle([style.ORANGE, style.RED, style.SKY, style.YELLOW])
palette = {name: plots.PHASES.get(name.casefold()) or next(others) for name in names}
over = pd.crosstab(table.time, table.state, normalize="index").reindex(columns=names, fill_value=0)
report.table("your-fractions", over.rename_axis("time (ps)"), rows=5)

fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3.1))
for name in names:
    axes[0].plot(over[name], "o" if len(over) == 1 else "-", color=palette[name])
axes[0].set(xlabel="time (ps)", ylabel="fraction of lipids", ylim=(-0.02, 1.02))
axes[0].locator_params(axis="x", nbins=4)
last = next(replace(mine, frames=mine.frames[-1:]).chunks())
layout = measuring.located(last)[1]
colours = table[table.frame == mine.frames[-1]].set_index("lipid").state.astype(str).map(palette)
colours = colours.reindex(mine.numbers(), fill_value="#DDDDDD").to_numpy()
for ax, side in zip(axes[1:], (cells.UPPER, cells.LOWER), strict=True):
    name = ("upper", "lower")[side]
    if problem:
        half = (layout.centres[0, :, 2] > np.median(layout.centres[0, :, 2])) == (side == cells.UPPER)
        ax.scatter(*layout.centres[0, half, :2].T, s=min(40, 8000 / len(half)), c=colours[half])
        ax.set(aspect="equal", title=f"{name} half", xlabel="x (Å)", ylabel="y (Å)")
    else:
        own = layout.leaflets[0] == side
        plots.leaflet(ax, layout.centres[0, own], last.boxes[0], colours[own]).set_title(f"{name} leaflet")
key = fig.legend(handles=[Patch(color=c) for c in palette.values()], labels=names, loc="outside lower center", ncols=4)
plt.setp(key.get_texts(), parse_math=False)
report.figure("your-bilayer", fig)
whose = (
    f"Your system holds {mine}."
    if topology
    else "Until you give a topology, this section shows our mixed run; its labels differ somewhat from the chain's."
)
report.values(whose=f"{whose} {problem}")

# %% [markdown]
r"""
```{glue:figure} your-bilayer
:name: twostate-your-bilayer
:alt: The fraction of lipids in each state over time, and a mosaic of each leaflet coloured by state.

The states over time, and in the last frame. Lipids that the model does not know are gray.
```

```{glue:figure} your-lipids
:name: twostate-your-lipids
A row per lipid and frame, with times in ps, areas in Å² and volumes in Å³. All of it is in `tables/your-lipids.csv`, and the
fractions are in `tables/your-fractions.csv`.
```
"""

# %% tags=["hide-input", "remove-output"]
report.scorecard()

# %% [markdown]
r"""
## Scorecard

```{glue} scorecard
```

### Where we depart from the paper

- **The runs** are short and small, start in the expected phase, and give hydrogen a triple mass to allow 4 fs steps. The cold phase is a
  tilted gel. That makes it easier to recognise by shape, and harder by $S_\text{mol}$.
- **Validation** holds out molecules, and scores on many of their frames. Thresholds are chosen and scored on different molecules.
  80% of 424 is 339, which we use; the paper says 370.
- **Centres and axes** weigh all heavy atoms alike, since we find atoms by their bonds and never need their elements.
- **Volumes.** Mirror images of the lipids, called ghosts, close the cells towards the water (Fig. S1). The paper does not say
  where its mirror lies. Ours is at each lipid's outermost heavy atom, which sets the volume.
- **$S_\text{mol}$** follows the supplement's Eq. 1. The paper gives no lag for flips; ours is `lag` frames, of 5 ps each.
- **Naive Bayes** has 244 parameters, not 122, and the supplement's Eq. 5 lacks a square.

## Exercises

```{exercise} What NMR sees
:label: twostate-nmr
NMR measures $S_{CD}$: the formula for $S_\text{mol}$, with $\theta$ between a C–H bond and $z$. We store no hydrogens, but you can
rebuild them. Each carbon's two lie 109.5° apart in the plane that halves its C–C–C angle, pointing away from both neighbours. Compute the mean $S_{CD}$ of the inner carbons of `dppc.tails[0]` in
`hot.positions` as your `answer`, and compare it with $-S_\text{mol}/2$.
```

```{solution-start} twostate-nmr
:class: dropdown
```
"""


# %%
def unit(v):
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


tail = hot.positions[:, :, dppc.tails[0]]
back, forth = unit(tail[:, :, :-2] - tail[:, :, 1:-1]), unit(tail[:, :, 2:] - tail[:, :, 1:-1])
outward, across, half = -unit(back + forth), unit(np.cross(back, forth)), np.radians(109.5 / 2)
bonds = np.array([np.cos(half) * outward + sign * np.sin(half) * across for sign in (1, -1)])
print(f"-S_mol / 2 = {-hot['s_mol'].mean() / 2:.3f}")
report.answer(np.mean(1.5 * bonds[..., 2] ** 2 - 0.5), within=0.005)

# %% [markdown]
r"""
They nearly agree. The C–H bonds are at right angles to the tail, and $\tfrac32\cos^2 90° - \tfrac12 = -\tfrac12$. The rule is
exact only if each piece of tail spins freely about its own direction.

```{solution-end}
```

```{exercise} Tilt alone
:label: twostate-tilt
A perfectly straight tail leans by 35°. Its $S_\text{mol}$ is your `answer`. At what tilt would it look like the hot run's average?
```

```{solution-start} twostate-tilt
:class: dropdown
```
"""

# %%
print(f"it looks fluid at {np.degrees(np.arccos(np.sqrt((2 * s_hot.mean() + 1) / 3))):.0f}°")
report.answer(1.5 * np.cos(np.radians(35)) ** 2 - 0.5, within=0.005)

# %% [markdown]
r"""
A few more degrees of tilt make a perfect crystal read as a fluid.

```{solution-end}
```

```{exercise} Units matter
:label: twostate-units
GROMACS works in nanometres. Draw 340 conformations with `chain.draw` from the first 100 molecules, divide all lengths by 10, and
train a `DecisionChain`. The `answer` is the distance SVM's accuracy (the last of `votes`) on the other molecules, from 0 to 1 and
averaged over ten draws. Why is it not the same as in ångströms? Hint: the SVM compares shapes a distance $d$ apart by $e^{-\gamma d^2}$, with $\gamma = 1/61$.
```

```{solution-start} twostate-units
:class: dropdown
```
"""

# %%
split = min(100, count * 4 // 5)
test, truth = chain.draw(cold.positions[:, split:], hot.positions[:, split:], 2000, rng)
draws = [chain.draw(cold.positions[:, :split], hot.positions[:, :split], 340, rng) for _ in range(10)]
right = {
    scale: np.mean([DecisionChain(dppc).fit(x / scale, y).votes(test / scale)[-1] == truth for x, y in draws])
    for scale in (1, 10)
}
print(f"in ångströms: {right[1]:.2f}")
report.answer(right[10], within=0.08)

# %% [markdown]
r"""
That $\gamma$, one over the number of features, assumes that each differs by about 1. In nanometres all shapes look nearly alike, and the boundary can hardly bend to fit them.

```{solution-end}
```

```{exercise} Count the kinks
:label: twostate-gauche
A bond in a tail is either straight (*trans*) or twisted (*gauche*). With `shapes.gauche`, find the gauche share of the hot run:
that is your `answer`. A free chain would have $2w/(1 + 2w)$, with $w = e^{-E/kT}$. What cost $E$ does that imply?
```

```{solution-start} twostate-gauche
:class: dropdown
```
"""

# %%
twisted = shapes.gauche(hot.positions, dppc).mean()
print(
    f"cold run: {shapes.gauche(cold.positions, dppc).mean():.2f}; hot run: E = {-np.log(twisted / (1 - twisted) / 2):.1f} kT"
)
report.answer(twisted, within=0.005)

# %% [markdown]
r"""
Even a gel has some kinks, and a fluid tail is still mostly trans. The two states differ by a few twisted bonds per tail, which is
why single lipids can be mistaken.

```{solution-end}
```

## Summary

- A lipid's shape gives its phase more than nine times in ten, once its tilt is ignored. One well-chosen number does as well as
  four classifiers.
- Split by molecule, never by frame.
- Minority labels are lasting shapes, not random slips. That alone does not make them a second state.
- Neighbours tend to agree, and an Ising coupling can describe that. But a short run from a prepared start cannot show that a coupling is the cause.

## Supplementary figures
"""

# %% tags=["hide-input", "remove-output"]
whole, layout = placed(hot)
centres, box = layout.centres[0], hot.boxes[-1]
fig = plt.figure(figsize=(style.WIDTH, 4), layout="none")
ghosted = cells.with_ghosts(centres, measuring.surfaces(whole, layout)[0])
for i, (points, title) in enumerate(((centres, "a  Without ghosts"), (ghosted, "b  With ghosts"))):
    ax = fig.add_axes((0.5 * i, 0, 0.5, 0.93), projection="3d")
    plots.polyhedra(ax, points, count, box, depth=2 * np.abs(ghosted[:, 2]).max() + 30).set_title(title)
report.figure("fig-s1", fig)

fig, ax = plt.subplots(figsize=(style.WIDTH, 2.6))
flat = cold.positions[-1] - cold.positions[-1].mean(axis=1, keepdims=True)
flat = flat @ np.linalg.svd(flat, full_matrices=False)[2].swapaxes(1, 2)[..., :2]
clearest = np.sort(np.linalg.norm(flat[:, :, None] - flat[:, None], axis=-1), axis=-1)[..., 1].min(axis=1).argmax()
members = np.bincount(pairs.ravel(), minlength=flat.shape[1])
plots.sticks(ax, flat[[clearest]], dppc, "0.6", width=1.5).set_axis_off()
dots = ax.scatter(
    *flat[clearest].T,
    110,
    members,
    cmap=plt.get_cmap("viridis", members.max() + 1),
    vmin=-0.5,
    vmax=members.max() + 0.5,
    zorder=3,
)
ax.annotate("P", flat[clearest, dppc.head], (0, 9), textcoords="offset points", ha="center")
fig.colorbar(dots, label="pairs", ticks=range(members.max() + 1))
report.figure("fig-s2", fig)


fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3.3))
for run, kelvin, colour in ENDS:
    tails = np.split(shapes.order(run.positions, dppc), [len(dppc.tails[0]) - 2], axis=-1)
    for name, look, values in zip(("sn-1", "sn-2"), ("o-", "s--"), tails, strict=False):
        carbons = np.arange(values.shape[-1])
        curve(
            axes[0],
            carbons + 2,
            [over_lipids(values[..., k]) for k in carbons],
            fmt=look,
            color=colour,
            label=f"{kelvin} K, {name}",
        )
axes[0].set(xlabel="carbon", ylabel="order parameter", title="a", ylim=(0, None), xticks=carbons[::2] + 2)
axes[0].legend(ncols=2, fontsize=8)
fine = np.linspace(kelvins[0], kelvins[-1], 200)
curve(axes[1], kelvins, means["area"], fmt="o", color="k", label="ours")
axes[1].plot(fine, sigmoid(fine, *fit.x), color=style.RED, label="sigmoid")
axes[1].plot(authors.kelvin, authors.area_per_lipid_A2, "s", color=style.GRAY, fillstyle="none", label="authors")
axes[1].set(xlabel="temperature (K)", ylabel="area per lipid (Å²)", title="b")
axes[1].legend()
report.figure("fig-s4", fig)


fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3))
histograms(axes[0], "area", "area (Å²)")
histograms(axes[1], "elongation", "phosphorus to the end of sn-1 (Å)")
report.figure("fig-s5", fig)

fig, ax = plt.subplots(figsize=(5.5, 3.2))
both, called = np.r_[s_cold, s_hot], np.concatenate([fluid[kelvin] for kelvin in training_kelvin])
edges = np.linspace(both.min(), both.max(), 36)
for is_fluid, (run, kelvin, colour) in enumerate(ENDS):
    for values, look, label in (
        (run["s_mol"], "o-", f"{kelvin} K"),
        (both[called == is_fluid], "s:", f"called {('gel', 'fluid')[is_fluid]}"),
    ):
        ax.plot(
            (edges[1:] + edges[:-1]) / 2,
            np.histogram(values, edges, density=True)[0],
            look,
            color=colour,
            label=label,
            fillstyle="none",
        )
ax.set(xlabel=r"$S_\mathrm{mol}$", ylabel="probability density")
ax.legend()
report.figure("fig-s6", fig)

fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3.6))
for (kelvin, paths), colour in zip(
    twostate.runs.by_temperature(runs).items(), plt.cm.plasma(np.linspace(0, 0.85, len(data))), strict=True
):
    times, area, twisted = twostate.runs.history(paths)
    axes[0].plot(times, area, color=colour, linewidth=1, label=f"{kelvin} K")
    if kelvin == mixed_kelvin:
        melted = (twisted > np.mean([shapes.gauche(run.positions[-20:], dppc).mean() for run in (cold, hot)])).mean(
            axis=1
        )
        axes[1].plot(times, melted, color=colour)
        report.values(melted=f"{melted[:5].mean():.0%} to {melted[-5:].mean():.0%}")
axes[0].set(xlabel="time (ps)", ylabel="area per lipid (Å²)", title="a")
axes[1].set(xlabel="time (ps)", ylabel="share with a fluid's kinks", ylim=(0, 1), title=f"b  {mixed_kelvin} K")
fig.legend(loc="outside lower center", ncols=8, columnspacing=1, handlelength=1.2)
report.figure("area-time", fig, alt="Area per lipid against time for each run, and the fluid share of the mixed run.")

# %% [markdown]
r"""
````{dropdown} Figs. S1 and S2: cells and pairs
```{glue:figure} fig-s1
:name: twostate-fig-s1
:alt: Two rows of polyhedra that run far into the water, and the same rows cut to a bilayer's thickness by ghost points.

**Fig. S1 of the paper.** A row of cells in each leaflet. Alone, they reach through the water to the end of the box (a).
*Ghosts*, the centres' mirror images in the water's surface, close them (b; gray dots).
```

```{glue:figure} fig-s2
:name: twostate-fig-s2
:alt: A stick drawing of one lipid whose atoms are coloured by how many pairs they belong to.

**Fig. S2 of the paper.** How many of the distances each atom takes part in.
```
````

````{dropdown} Figs. S4 to S6: the usual measures
```{glue:figure} fig-s4
:name: twostate-fig-s4
:alt: Order along the tails is higher in the cold run, and the area per lipid steps up with temperature.

**Fig. S4 of the paper.** Order along the two tails, which are called sn-1 and sn-2 (a), and the area with a sigmoid fit (b).
```

```{glue:figure} fig-s5
:name: twostate-fig-s5
:alt: Overlapping distributions of area and of length for the cold and the hot run.

**Fig. S5 of the paper.** Single lipids' areas and lengths overlap widely.
```

```{glue:figure} fig-s6
:name: twostate-fig-s6
:alt: Distributions of the order parameter by run and by label, which nearly coincide.

**Fig. S6 of the paper.** $S_\text{mol}$ of both training runs, sorted by run and by the chain's label.
```
````

````{dropdown} Have the runs settled?
```{glue:figure} area-time
:name: twostate-area-time
:alt: Area per lipid against time for each run, and the share of lipids with many kinks in the mixed run.

Not fully: the areas still drift (a). In the mixed run, the share of lipids whose twisted (gauche) bonds are nearer in number to the
hot run's than to the cold run's goes from {glue:text}`melted` (b).
```
````
"""

# %% tags=["remove-cell"]
report.close()

# %% [markdown]
r"""
## References

```{bibliography}
:filter: docname in docnames
```
"""
