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
# Domains: a lattice model of lipid rafts

A cell's outer membrane is patchy. Some patches, called rafts, are rich in lipids that pack in an orderly way, and
proteins that like such lipids meet there. Nobody is sure what makes the patches. Is the membrane close to a critical
point, where patches of every size come and go? Or is it a microemulsion, in which a soap-like molecule keeps them at
one size? And would a protein notice the difference?

Mitra, Whitehead, Holowka, Baird and Sethna {cite:p}`mitra2018` put both ideas into one small model, let a neural
network draw its phase diagram, and measured how strongly each phase draws two proteins together. This chapter rebuilds
their figures and then tests their conclusions.

**You will learn** to sample a lattice model by the Metropolis algorithm, to map its phases with a neural network, to
measure a free energy in three ways, and to tell a phase from a simulation that is merely stuck.

**You need** NumPy, and the Boltzmann factor: a state of energy $E$ has a probability proportional to $e^{-E/kT}$.

**It runs** in about two minutes on two cores in the `quick` profile, and in about twenty minutes in the `paper`
profile, which has the paper's sample sizes for the networks. The first ten parameters drive {ref}`your own system <lattice-own>`; the
rest apply to the whole chapter.
"""

# %% tags=["parameters"]
H: float = 0.0  # Your field; a positive one favours black (J; -100 to 100)
K: float = 2.0  # Your attraction between sites that are not gray (J; -100 to 100)
L: float = 3.0  # Your surfactant strength (J; -100 to 100)
delta_range: tuple[float, float] = (0.0, 8.0)  # Your cross-section's range of Δ (J; -1000 to 1000)
T_range: tuple[float, float] = (0.2, 3.0)  # Your cross-section's range of temperature (J/k; 0.01 to 1000)
delta: float = 4.85  # Δ at which to bind your kinase (J; -1000 to 1000)
T: float = 1.35  # Temperature at which to bind your kinase (J/k; 0.01 to 1000)
spacing: float = 7.0  # Distance between your three receptors (sites; 5 to 60)
receptor_mask: str = ""  # Instead: a text grid of 0 and 1, with the kinase's site at its centre (path)
start: str = "random"  # How your cross-section starts: random, black, gray or white
size: int = 30  # Side of the lattices that the networks read (sites; 8 to 100)
grid: int = 24  # Cells along each axis of a phase diagram (4 to 200)
samples: int = 2  # Chains in each cell (1 to 100)
sweeps: int = 2000  # Length of a quench (attempts per site; 100 to 1e6)
training_samples: int = 42  # Chains at each of the 156 training points (4 to 1000)
batch: int = 70  # Images in each step of training (1 to 500)
survey_points: int = 700  # Random state points on which the convolutional network trains (200 to 20000)
binding_sweeps: int = 2000  # Length of a binding run; the slow ones are a multiple (attempts per site; 2000 to 1e6)
jarzynski_box: int = 64  # Side of the box for the stepwise profile (sites; 40 to 400)
seed: int = 0  # Seed of all random numbers (0 to 4e9)

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from lipidlab import lattice, style
from lipidlab.estimate import Estimate
from lipidlab.lattice import convnet, labels, landscape, network, plots, receptors, structure, survey
from lipidlab.lattice.diagram import edge
from lipidlab.lattice.labels import CLASSES
from lipidlab.report import Report

report = Report("lattice", changed=["size"] if size != 30 else [])

# Your own system is checked now, so that a mistake in it does not wait for the rest of the chapter.
own_plane = lattice.Plane(H, K, L, tuple(delta_range), tuple(T_range), grid)
own_mask = receptors.read(receptor_mask) if receptor_mask else receptors.cluster(spacing)
own_box = max(50, 2 * max(own_mask.shape))
_ = lattice.Chains(own_plane.at(delta, T), own_box, start=start, pinned=receptors.in_box(own_mask, own_box))
# %% [markdown]
r"""
## The question, and the model

An allergic reaction starts when an antigen ties several receptors together on a mast cell. The receptors prefer
ordered lipids, and so does the kinase that must find them. If the cluster gathers a patch of such lipids, the kinase
is drawn in without touching it.
"""

# %% tags=["hide-input", "remove-output"]
fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 2.3))
for ax, places, kinase_at in zip(axes, ([2, 5.5, 10], [5, 6, 7]), (7.8, 4), strict=True):
    clustered = places[0] == 5
    for x in np.arange(0.2, 12, 0.4):
        colour = style.LO if clustered and 3.3 < x < 8.3 else "0.75"
        ax.plot([x, x], [-0.5, 0.5], "o-", color=colour, markersize=6, linewidth=1)
    ax.bar(places, 2.3, 0.6, -0.9, color=style.GREEN, zorder=3)
    ax.plot(kinase_at, -1.0, "s", color="magenta", markersize=13)
    ax.text(kinase_at, -1.7, "kinase", ha="center")
    if clustered:
        ax.plot([4.8, 7.2], [1.55, 1.55], color="k", linewidth=5, solid_capstyle="round")
        ax.text(7.6, 1.45, "antigen")
        ax.text(7.4, -1.2, "ordered lipids", color=style.LO)
    else:
        ax.text(2, 1.6, "receptor", ha="center")
    ax.set(xlim=(0, 12), ylim=(-2, 2.2), title="Clustered" if clustered else "At rest")
    ax.axis("off")
report.figure("fig-1", fig)

# %% [markdown]
r"""
```{glue:figure} fig-1
:name: lattice-fig-1
:alt: A membrane from the side. Scattered receptors leave the kinase alone; clustered ones gather ordered lipids and the kinase.

**Fig. 1 of the paper**, as our own schematic. Clustered receptors hold a patch of ordered lipids, which recruits the kinase.
```

The model {cite:p}`gompper1990` is a square grid with one lipid, about 1 nm wide, on each site. A site is white
($\sigma = 1$, a lipid that likes order), black ($\sigma = -1$, one that likes disorder) or gray ($\sigma = 0$, a
surfactant). The energy is

$$
\begin{aligned}
E = {} & \sum_\text{sites} (H\sigma + \Delta\sigma^2) - \sum_\text{neighbours} (J\sigma\sigma' + K\sigma^2\sigma'^2) \\
& + L \sum_\text{triplets} \sigma\,(1 - \sigma'^2)\,\sigma''.
\end{aligned}
$$

$J$ makes like sit beside like, and is our unit of energy; temperatures are in units of $J/k$. A larger $\Delta$ brings
in more gray, and $H$ favours black. $K$ pushes the gray sites together. $L$ is what makes gray a surfactant: it
rewards three sites in a row that read black, gray, white. With $K = L = 0$ this is the *Blume-Capel* model, and with
no gray at all it is the *Ising* model.

### The Metropolis algorithm

To draw lattices with their Boltzmann probabilities, pick a site and propose another colour. Always accept if the
energy falls; if it rises by $\Delta E$, accept with probability $e^{-\Delta E/kT}$. That is the whole algorithm. One
*sweep* is one attempt per site.
"""


# %%
def metropolis(model, side, sweeps, rng):
    spins = rng.integers(-1, 2, (side, side))
    energy = model.energy(spins)
    for _ in range(sweeps * side**2):
        site = tuple(rng.integers(side, size=2))
        trial = spins.copy()
        trial[site] = (spins[site] + 1 + rng.integers(1, 3)) % 3 - 1  # one of the two other colours
        change = model.energy(trial) - energy
        if change <= 0 or rng.random() < np.exp(-change / model.T):
            spins, energy = trial, energy + change
    return spins


# %% [markdown]
r"""
This is far too slow for a phase diagram. `lattice.sample` makes the same moves, but looks only at the nine sites that
matter and runs 64 lattices in each processor instruction. On a tiny lattice we can check that the two agree.
"""

# %%
model = lattice.Model(T=3.0, delta=4.85, K=2, L=3)
rng = np.random.default_rng(seed)
slow = np.array([metropolis(model, 3, 8, rng) for _ in range(100)])
fast = lattice.sample(model, size=3, replicas=10_000, sweeps=8, seed=seed)
report.values(slow=Estimate.of_mean(model.energy(slow) / 9), fast=Estimate.of_mean(model.energy(fast) / 9))

# %% [markdown]
r"""
The energy per site is {glue:text}`slow` from the loop and {glue:text}`fast` from `lattice.sample`. Here and below, ± is one
standard error. The loop's hundred lattices make this a rough check; the package's tests compare with exact sums.

## A network draws the phase diagram

The paper's recipe is to *quench*: start from random colours, run at a fixed $\Delta$ and $T$, and photograph the
result. It takes one snapshot, and one average of ten snapshots 100 sweeps apart, in which frozen patterns stay sharp
and moving ones blur. One network sorts the averaged images into six classes: separated (*black/white*), large moving
patches (*microemulsion/critical*), mixed (*fluid*), stripes (*lamellar*), a grid (*crystal*) and mostly surfactant (*gray*).
Flickering black and white also averages to gray, so a second network checks the snapshot for real surfactant.

Fixing $H = 0$, $K = 2$, $L = 3$ leaves a plane, or *cross-section*, of *state points* $(\Delta, T)$. We train at 156 of
them, each well inside one class. Every image comes from its own *chain*, an independent Metropolis run. The chains are
split three ways: to train on, to choose the learning rate (the size of a training step), and to test.
"""

# %%
plane = lattice.Plane(H=0, K=2, L=3, grid=grid)
points = labels.training_points()
six = np.array([CLASSES.index(phase) for phase in points.phase])
four = network.AS_SNAPSHOT_CLASS[six]

models = list(map(plane.at, points.delta, points["T"]))
training = lattice.quench(models, size, training_samples, sweeps, seed=(seed, 1))
held_out = lattice.quench(models, size, 12, sweeps, seed=(seed, 2))
validation, test = held_out[:, :4], held_out[:, 4:]

rate = network.best_rate(training.averaged, validation.averaged, six, batch, seed)
classifier = network.Classifier(
    averaged=network.train(training.averaged, six, rate, members=10, epochs=25, batch=batch, seed=seed),
    snapshot=network.train(training.snapshots, four, rate, members=10, epochs=25, batch=batch, seed=seed),
)

# %% tags=["hide-input"]
averaged_accuracy = network.accuracy(classifier.averaged, test.averaged, six)
snapshot_accuracy = network.accuracy(classifier.snapshot, test.snapshots, four)
seen_accuracy = network.accuracy(classifier.snapshot, training.snapshots[:, :8], four)
fluid_accuracy = network.accuracy(
    classifier.snapshot, test.snapshots[points.phase == "fluid"], four[points.phase == "fluid"]
)
agreement = (labels.rule_labels(labels.order_parameters(test)) == six[:, None]).mean()
report.values(
    n_training=f"{len(models) * training_samples:,}",
    agreement=f"{agreement:.1%}",
    averaged_accuracy=averaged_accuracy,
    snapshot_accuracy=snapshot_accuracy,
    seen_accuracy=seen_accuracy.value,
    fluid_accuracy=fluid_accuracy,
)
report.claim("averaged-accuracy", averaged_accuracy, "The score rises with the number of training images.")
report.claim(
    "snapshot-accuracy",
    snapshot_accuracy,
    f"It scores {seen_accuracy.value:.2f} on its training images, but {fluid_accuracy.value:.2f} on new fluid ones. "
    "The paper's figure is a rule for stopping, and it does not say which images it scored.",
)

# %% [markdown]
r"""
Each network is really ten, with two hidden layers of 100 sigmoid units, whose outputs are averaged. Trained on
{glue:text}`n_training` images, they label new ones with an accuracy of {glue:text}`averaged_accuracy` (averaged images)
and {glue:text}`snapshot_accuracy` (snapshots). The snapshot network scores {glue:text}`seen_accuracy` on images that
it has seen, but only {glue:text}`fluid_accuracy` on new fluid ones: it has partly memorised them. Its gray output, the
only one that we use, is an easier call.

A phase diagram is now a quench in every cell of a grid, and a vote.
"""


# %%
def phase_diagram(plane, start="random"):
    images = plane.quench(size, samples, sweeps, seed=(seed, 3), start=start)
    return lattice.Diagram(plane, classifier.outputs(images)), images


main, main_images = phase_diagram(plane)

# %% tags=["hide-input", "remove-output"]
examples = {
    "fluid": (3.0, 2.7),
    "microemulsion/critical": (2.0, 2.01),
    "black/white": (1.5, 1.5),
    "microemulsion": (4.85, 1.35),
    "lamellar": (5.4, 0.45),
    "crystal": (6.16, 0.65),
    "gray": (7.3, 1.4),
    "two stripes": (1.0, 0.5),
}
shots = lattice.quench([plane.at(*point) for point in examples.values()], size, 16, sweeps, seed=(seed, 4))


def diagram_with_snapshots(diagram, places, snapshots, titles):
    fig = plt.figure(figsize=(style.WIDTH, 5.2))
    layout = fig.add_gridspec(4, 3, width_ratios=(4.2, 1, 1))
    ax = plots.diagram(fig.add_subplot(layout[:, 0]), diagram)
    for i, (place, spins, title) in enumerate(zip(places, snapshots, titles, strict=True)):
        ax.annotate(i + 1, place, ha="center", va="center", fontsize=8, bbox={"boxstyle": "circle", "fc": "w"})
        plots.lattice(fig.add_subplot(layout[i // 2, 1 + i % 2]), spins, f"{i + 1}  {title}")
    plots.legend(fig)
    return fig


shown = [*shots.snapshots[:-1, 0], shots.snapshots[-1, abs(shots.snapshots[-1].mean((1, 2))).argmin()]]
titles = [name.replace("microemulsion/", "") for name in examples]
alt = "A phase diagram with six coloured regions, beside eight patterns of black, white and gray."
report.figure("fig-3", diagram_with_snapshots(main, examples.values(), shown, titles), alt)
picked = np.linspace(0, grid, 2 * min(grid, 24) + 1)[1::2].astype(int)
sliders = {
    "kT / J": [f"{t:.2f}" for t in plane.temperatures[picked]],
    "Δ / J": [f"{d:.2f}" for d in plane.deltas[picked]],
}
snapshots = main_images.snapshots[(picked[:, None] * grid + picked).ravel(), 0]
ground = plots.picture(main)[np.ix_(picked[::-1], picked)]
report.explorer("A snapshot of the lattice at the chosen point.", sliders, (snapshots + 1) / 2, ground)
report.claim(
    "six-regions",
    sum(main.share(phase) >= 0.005 for phase in CLASSES),
    "The crystal is a sliver about 0.3 wide in Δ, which a coarse grid can step over.",
)

# %% [markdown]
r"""
```{glue:figure} fig-3
:name: lattice-fig-3
:alt: Phase diagram in Δ and temperature with six coloured regions, beside eight lattice snapshots.

**Fig. 3 of the paper.** The phase diagram, darker where the networks are less sure, with snapshots from the numbered
points. Number 8 is the least uniform of 16 quenches: cold ones often stick in two stripes, and count as black/white.
```

In the blue region the membrane separates, and so small a box is all black or all white. Heating mixes it into a fluid.
Between the two runs a yellow band of large, fluctuating patches: critical on the left (2), and outlined in surfactant
on the right (4). The network gives both one label. More surfactant gives stripes (lamellar), then a grid (crystal),
and then takes over altogether. Point at the diagram below, or move the sliders, to see a cell's snapshot.

```{glue} explorer
```


### The same networks, elsewhere

Nothing is trained again for the other cross-sections.
"""

# %%
by_L = [phase_diagram(replace(plane, L=strength))[0] for strength in (0, 1.5, 3, 6)]
blume_capel_plane = replace(plane, K=0, L=0, delta_range=(0, 3))
blume_capel, in_field = (phase_diagram(replace(blume_capel_plane, H=field))[0] for field in (0, 0.1))


# %% tags=["hide-input", "remove-output"]
def side_by_side(diagrams, titles=None):
    rows = (len(diagrams) + 1) // 2
    fig, axes = plt.subplots(rows, 2, figsize=(style.WIDTH, 0.4 + 2.9 * rows))
    for i, diagram in enumerate(diagrams):
        plots.diagram(axes.flat[i], diagram, titles[i] if titles else None)
    plots.legend(fig)
    return fig


report.figure("fig-4", side_by_side(by_L))
report.figure("fig-5", side_by_side([blume_capel, in_field]))
report.values(crystal_share=f"{by_L[3].share('crystal'):.0%}")
report.claim(
    "no-lamellar-low-l",
    max(diagram.share("lamellar") for diagram in by_L[:2]),
    "The coldest quenches freeze in winding domains, which the network calls lamellar.",
)
frozen = labels.order_parameters(phase_diagram(by_L[3].plane)[1])["frozen"] > 0.75
report.claim(
    "crystal-high-l",
    by_L[3].share("crystal"),
    f"{frozen.mean():.0%} of these images are frozen, in a weave finer than any training image. The network divides them "
    f"among crystal, lamellar and fluid, with a mean confidence of only {by_L[3].confidence.mean():.2f}.",
)

# The paper feeds pixels as 0, ½ and 1. Does one network trained that way treat black and white alike?
lopsided = network.train((training.averaged + 1) / 2, six, 0.05, members=1, seed=seed)
field_images = phase_diagram(in_field.plane)[1].averaged
towards = [lattice.Diagram(in_field.plane, lopsided.outputs((sign * field_images + 1) / 2)) for sign in (1, -1)]
yellow_share = [f"{diagram.share('microemulsion/critical'):.0%}" for diagram in (in_field, *towards)]
report.values(**dict(zip(("yellow_in_field", "yellow_black", "yellow_white"), yellow_share, strict=True)))
report.claim(
    "no-critical-in-field",
    in_field.share("microemulsion/critical"),
    "No training image shows a fluid with more of one colour, and the network takes that imbalance for criticality. "
    f"With the paper's pixel scale the share is {yellow_share[1]}, and {yellow_share[2]} in the opposite field.",
)

# %% [markdown]
r"""
```{glue:figure} fig-4
:name: lattice-fig-4
:alt: Four phase diagrams at growing surfactant strength.

**Fig. 4 of the paper.** With a weak surfactant, black/white borders directly on gray. A stronger one puts patterned
states between them. At $L = 6$ the network calls {glue:text}`crystal_share` of the plane crystal.
```

```{glue:figure} fig-5
:name: lattice-fig-5
:alt: Two phase diagrams of the Blume-Capel model, without and with a field.

**Fig. 5 of the paper.** The Blume-Capel model. Gray is no surfactant here, so yellow can only mean critical. The
*critical line* is where black and white just begin to separate. A field (right) favours one colour at every temperature
and so removes that line, but our network's yellow band widens.
```

Here we part from the paper, whose yellow band vanishes in the field, as it should. Ours covers
{glue:text}`yellow_in_field` of the plane. In training, only near-critical images had somewhat more of one colour than of
the other, so the network may have learned that shortcut, which a field would fool. The result also hangs on details.
A single network with the paper's pixel scale, 0 to 1, finds {glue:text}`yellow_black` yellow at $H = 0.1$, and
{glue:text}`yellow_white` at $H = -0.1$, which is the same physics with the colours exchanged. So whether the band vanishes
says more about the network than about the membrane.

A network answers even where it has seen nothing like the image, so it needs checking. The supplementary figures hold it
against the exact Ising transition (S7) and the known Blume-Capel boundary (S8). For the main plane we measure two lines
without any network. The critical line lies where the Binder cumulant, $1 - \langle m^4\rangle / 3\langle m^2\rangle^2$
with $m$ the mean of $\sigma$, is the same on two lattice sizes. The *Lifshitz line* is where the peak of the structure
factor $S(k)$, the pattern's power at the wavenumber $k$, moves away from $k = 0$: beyond it the pattern has a wavelength.
"""

# %%
critical = {
    d: structure.critical_temperature(plane.at(d, 2 - d / 7), sweeps=3 * sweeps, seed=seed)
    for d in (0, 1, 2, 3, 4, 4.5)
}
lifshitz = {
    t: structure.lifshitz_delta(plane.at(0, t), (low, low + 2), 2 * sweeps, seed)
    for t, low in ((1.4, 4.2), (1.8, 3.4), (2.2, 2.6), (2.6, 2.0), (2.9, 1.4))
}

# %% tags=["hide-input", "remove-output"]
fig, ax = plt.subplots(figsize=(6.2, 4.4))
plots.diagram(ax, main, pale=True)
ax.errorbar(
    list(critical),
    [t.value for t in critical.values()],
    [t.error for t in critical.values()],
    fmt="ko--",
    label="critical line",
)
ax.errorbar(
    [d.value for d in lifshitz.values()],
    list(lifshitz),
    xerr=[d.error for d in lifshitz.values()],
    fmt="ks:",
    label="Lifshitz line",
)
ax.legend(loc="lower left")
plots.legend(fig)
report.figure("fig-s9", fig)

fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 2.8), sharey=True)
for ax, title, cause, lobe in zip(
    axes,
    ("Hybrid lipids", "Curvature", "This model"),
    ("surfactant", "coupling to curvature", "surfactant"),
    (0, 0, 1),
    strict=True,
):
    x = np.linspace(0, 1, 101)
    ax.set_facecolor(style.ORANGE)
    ax.fill_between(x[35:], np.minimum(1, 0.62 + 2.2 * (x[35:] - 0.35) ** 1.3), color=style.YELLOW)
    ax.fill_between(x[30:], 0.42 - 0.1 * (x[30:] - 0.6), color=style.RED)
    ax.fill([0, *x[:61], 0.6 - 0.27 * lobe], [0, *(0.8 - 1.05 * x[:61] ** 2), 0], color=style.BLUE)
    ax.fill([0.3, 0.6, 0.6], [0, 0.42, 0], color=style.RED if lobe else style.BLUE)
    for place, name, colour in (
        ((0.22, 0.4), "two\nphases", "w"),
        ((0.2, 0.9), "fluid", "k"),
        ((0.75, 0.62), "micro-\nemulsion", "k"),
        ((0.78, 0.17), "lamellar", "w"),
    ):
        ax.text(*place, name, color=colour, ha="center", va="center")
    ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[], title=title, xlabel=f"{cause} →")
axes[0].set_ylabel("temperature →")
report.figure("fig-7", fig)

# %% [markdown]
r"""
```{glue:figure} fig-s9
:name: lattice-fig-s9
:alt: The pale phase diagram with a dashed critical line along the edge of the blue region and a dotted Lifshitz line to its right.

**Fig. S9 of the paper**, with our own measurements in place of Gompper and Schick's lines. The critical line follows the
network's edge of black/white. The Lifshitz line crosses the fluid and the yellow band unnoticed by the network.
```

```{glue:figure} fig-7
:name: lattice-fig-7
:alt: Three schematic phase diagrams with the same four regions.

**Fig. 7 of the paper**, as our own schematic from its description; nothing here is computed. Other theories of rafts
arrange the same four states in the same way. This model's quenches add a lamellar wedge under the two-phase region.
```

### Telling the two kinds of patch apart

The correlation function $G(r)$ says how much likelier than chance a site is to be white, $r$ sites from a white one.
Near a critical point it falls steadily to 1. In a microemulsion it dips below 1, because a white patch is surrounded
by black ones. We measure it at three points of the yellow band, on 2,000 snapshots of 200 × 200 sites.
"""

# %%
named = {"A": plane.at(2.0, 2.01), "B": plane.at(4.85, 1.35), "C": plane.at(5.7, 1.25)}
correlations = {
    name: structure.white_correlation(m, 200, 2000, max(500, sweeps // 4), seed) for name, m in named.items()
}
dips = {name: structure.minima(G) for name, (G, _) in correlations.items()}

# %% tags=["hide-input", "remove-output"]
fig, axes = plt.subplots(2, 3, figsize=(style.WIDTH, 5))
for (name, (G, spins)), (top, bottom) in zip(correlations.items(), axes.T, strict=True):
    plots.lattice(top, spins[:80, :80], f"{name}: Δ = {named[name].delta:g}, T = {named[name].T:g}")
    bottom.axhline(1, color=style.GRAY, linewidth=0.8)
    bottom.errorbar(G.r[1:], G.G[1:], G.error[1:], fmt="o-", markersize=2.5)
    bottom.set(xlabel="r (sites)", ylabel="G(r)")
inset = axes[1, 1].inset_axes((0.5, 0.4, 0.5, 0.55))
tail = correlations["B"][0][8:21]
inset.axhline(1, color=style.GRAY, linewidth=0.8)
inset.errorbar(tail.r, tail.G, tail.error, fmt="o-", markersize=2.5)
inset.tick_params(labelsize=7)
report.figure("fig-s6", fig)
first_dip = {name: int(dip.r.iloc[0]) if len(dip) else 0 for name, dip in dips.items()}
report.values(dip_b=first_dip["B"], dip_c=first_dip["C"])
report.claim("monotonic-a", not (1 - 3 * dips["A"].error > dips["A"].G).any(), "Sampling noise in the tail.")
report.claim("length-b", first_dip["B"], "The dip is only 0.002 deep, so noise can move it.")
report.claim("length-c", first_dip["C"], "The two lowest values are close.")

# %% [markdown]
r"""
```{glue:figure} fig-s6
:name: lattice-fig-s6
:alt: Snapshots and correlation functions at three points. A decays steadily, B has a very shallow dip and C a clear one.

**Fig. S6 of the paper.** A is critical. B is a microemulsion with a very shallow dip at {glue:text}`dip_b` sites
(inset), and C is one with a clear dip at {glue:text}`dip_c`. The snapshots show 80 × 80 sites.
```

## Recruiting a kinase

Pin three receptors of 12 sites each to white, and let the kinase be one more white site. Its *binding energy*
$\Delta F$ is the free energy of having it among the receptors (state 2) rather than far away, in a second box
(state 1). A state's free energy is $-kT$ times the logarithm of its summed Boltzmann factors, so the kinase is
$e^{-\Delta F/kT}$ times more concentrated at the cluster: a negative $\Delta F$ attracts, and a positive one repels. (This
$\Delta$ means a difference, and is not the model's parameter.)
"""

# %% tags=["hide-input", "remove-output"]
fig = plt.figure(figsize=(style.WIDTH, 5.2))
upper, lower = fig.subfigures(2, 1, height_ratios=(1.15, 1))
picture, wiring, result = upper.subplots(1, 3, width_ratios=(1, 1.5, 1.5))
plots.lattice(picture, shots.averaged[3, 0], "a  An averaged image")
columns = [np.linspace(-n / 7, n / 7, n) for n in (9, 7, 7, 6)]
for x, column in enumerate(columns):
    if x:
        wiring.plot([x - 1, x], np.reshape(np.meshgrid(columns[x - 1], column), (2, -1)), color="0.8", linewidth=0.4)
    wiring.scatter([x] * len(column), column, 50, [plots.COLOURS[c] for c in CLASSES] if x == 3 else "0.4", zorder=3)
    wiring.text(x, -1.7, (size**2, 100, 100, 6)[x], ha="center")
wiring.set(ylim=(-1.8, 1.5), title="The network's layers")
wiring.axis("off")
plots.diagram(result, main, "b  One vote per cell").plot(4.85, 1.35, "ko")
for i, ax in enumerate(lower.subplots(1, 4, width_ratios=(5, 3, 5, 3))):
    mask = np.zeros((30, 30), bool) if i % 2 else receptors.in_box(None, 50)
    centre = (len(mask) // 2,) * 2
    pinned = mask.copy()
    pinned[centre] = i in (1, 2)
    spins = lattice.sample(named["B"], len(mask), 1, 1000, (seed, i), pinned=pinned)[0]
    plots.lattice(
        ax, spins, ("c  State 1: receptors…", "…and far kinase", "State 2: kinase inside…", "…and none far")[i]
    )
    plots.proteins(ax, mask, centre if pinned[centre] else None)
report.figure("fig-2", fig)

# %% [markdown]
r"""
```{glue:figure} fig-2
:name: lattice-fig-2
:alt: An averaged image feeds a network, which colours a phase diagram. Below, four lattices show the two states of the binding calculation.

**Fig. 2 of the paper.** The whole method, at point B: from an image (a) to a cell of the diagram (b), and the two
states whose free energies are compared (c). Receptors are green and the kinase is magenta.
```

Bennett's method {cite:p}`bennett1976` simulates both states. In each it asks again and again what it would cost,
$\Delta U$, to swap the kinase with the lipid at its other position. With $f(x) = 1/(1 + e^x)$, energies in $kT$, and any
constant $C$,

$$
e^{-(\Delta F - C)} = \frac{\langle f(\Delta U_{1\to2} - C)\rangle_1}{\langle f(\Delta U_{2\to1} + C)\rangle_2}.
$$

If the swap into the cluster is usually easy and the swap out usually hard, the kinase is bound. Our chains start
white, gray or random, and a point at which they disagree is marked as unsettled. Near the *tricritical point*, where
the Blume-Capel model's critical line turns into a *first-order* one, across which the gray fraction jumps,
they need ten times as long.
"""


# %%
def bind(plane, places, mask=None, effort=1, **boxes):
    models = [plane.at(d, t) for d, t in places]
    chains = 32 if effort > 1 else 16
    return lattice.binding_energies(models, mask, chains=chains, sweeps=effort * binding_sweeps, seed=seed, **boxes)


boundary = lattice.blume_capel_boundary()
critical_line = boundary[boundary.line == "critical"]
along_line = [
    (d, factor * t) for factor in (1, 0.85, 1.15) for d, t in zip(critical_line.delta, critical_line["T"], strict=True)
]
delta_t, T_t = 1.9655, 0.610  # the paper's tricritical point
near_tricritical = [(delta_t, factor * T_t) for factor in (1, 1.02, 1.04)]
around_it = [(1.94, T_t), (1.94, 1.08 * T_t), (delta_t, 1.12 * T_t), (1.99, 1.04 * T_t)]

on_critical = bind(blume_capel_plane, along_line)
on_tricritical = pd.concat(
    [bind(blume_capel_plane, near_tricritical, effort=10), bind(blume_capel_plane, around_it, effort=2)]
)


# %% tags=["hide-input", "remove-output"]
def scan(models, axis):
    """Where black/white ends along a line of state points, by the networks."""
    outputs = classifier.outputs(lattice.quench(models, size, 4 * samples, sweeps, seed=(seed, 5)))
    return edge(axis, outputs, CLASSES.index("black/white"))


def energy(row):
    return Estimate(row.energy, row.error)


def binding_panel(ax, diagram, table, title, zoom=False):
    plots.diagram(ax, diagram, title, pale=True)
    if zoom:
        ax.plot(boundary.delta, boundary["T"], color=style.GRAY, linewidth=1)
        ax.set(xlim=(1.92, 2.01), ylim=(0.58, 0.71))
        for row in table[table.problem == ""].itertuples():
            ax.annotate(f"{row.energy:.1f}", (row.delta, row.T), (7, -3), textcoords="offset points", fontsize=8)
    return plots.binding(ax, table)


temperatures = np.linspace(1.0, 3.0, 41)
field_edge = scan([in_field.plane.at(0, t) for t in temperatures], temperatures)
field_places = [
    (0, field_edge.value - 0.1),
    *((d, t) for d in (0, 1) for t in (1.5, 2.2, 2.7)),
    (1, 1.8),
    (2, 1.0),
    (2, 1.8),
]
on_field = bind(in_field.plane, field_places)
abc = [(m.delta, m.T) for m in named.values()]
main_places = [
    (1, 1.5),
    (3, 1.3),
    (0.5, 2.1),
    (3.5, 1.7),
    (1, 2.7),
    (3.5, 2.4),
    (5, 2.0),
    (5.4, 1.5),
    (6.1, 1.6),
    (7, 2.2),
]
on_main = pd.concat([bind(plane, abc, effort=3), bind(plane, main_places)])
zoomed = phase_diagram(
    replace(blume_capel_plane, delta_range=(1.92, 2.01), T_range=(0.58, 0.71), grid=max(4, grid // 3))
)[0]

fig, axes = plt.subplots(2, 2, figsize=(style.WIDTH, 6.6))
binding_panel(axes[0, 0], blume_capel, pd.concat([on_critical, on_tricritical[2:3]]), "a  Blume-Capel")
binding_panel(axes[0, 1], zoomed, on_tricritical, "b  Near its tricritical point", zoom=True)
binding_panel(axes[1, 0], in_field, on_field, "c  Blume-Capel, H = 0.1")
marks = binding_panel(axes[1, 1], main, on_main, "d  K = 2, L = 3")
for name, place in zip(named, abc, strict=True):
    axes[1, 1].annotate(name, place, (0, -16), textcoords="offset points", ha="center", weight="bold")
fig.colorbar(
    marks, ax=axes, label=plots.ENERGY_LABEL, shrink=0.6, extend="both", ticks=[-2, -1.5, -1, -0.5, 0, 0.25, 0.5]
)
report.figure("fig-6", fig)

judged = {
    "critical": on_critical.iloc[0],
    **{f"tricritical-{percent}": on_tricritical.iloc[i] for i, percent in enumerate((100, 102, 104))},
    "field": on_field.iloc[0],
    **{name: on_main.iloc[i] for i, name in enumerate("abc")},
}
for name, row in judged.items():
    cause = "A field leaves no sharp edge, and the energy deepens quickly on cooling, so this depends on where a network puts it."
    report.claim(
        f"binding-{name}",
        energy(row),
        cause if name == "field" else "These chains relax slowly; longer runs settle it.",
        note=row.problem and f"Unsettled: {row.problem}.",
    )
    report.values(**{f"binding_{name.replace('-', '_')}": energy(row)})
report.values(binding_cold_field=energy(on_field.iloc[1]))
everything = {"Blume-Capel": on_critical, "tricritical": on_tricritical, "H = 0.1": on_field, "K = 2, L = 3": on_main}
report.table("binding-energies", pd.concat(everything, names=["plane", None]).droplevel(1), rows=60)

# %% [markdown]
r"""
```{glue:figure} fig-6
:name: lattice-fig-6
:alt: Four pale phase diagrams with diamonds coloured by binding energy. The darkest lie near the tricritical point and in the field.

**Fig. 6 of the paper.** Red diamonds attract and blue ones repel; a cross is an unsettled point. Binding is modest along
the critical line (a), and strong near the tricritical point (b, where the line is the known boundary) and in a cold
field (c). It turns repulsive at C (d). Values and errors are tabulated with the supplementary figures.
```

At an ordinary critical point the binding energy is {glue:text}`binding_critical` $kT$, which about doubles the kinase's
concentration. With surfactant, the critical point A gives {glue:text}`binding_a`, and B, a microemulsion with large
patches, does as well: {glue:text}`binding_b`. At C, whose patches are smaller than the cluster, the receptors *repel* the kinase
({glue:text}`binding_c`). The paper's headline is panel b: 4% above the tricritical temperature the energy is
{glue:text}`binding_tricritical_104`.

## Beyond the paper

### The whole landscape from one run

There is a shortcut. Pinning a site to white keeps exactly those configurations in which it was white anyway, so it
costs $-kT \ln P(\text{white})$. Therefore

$$
\Delta F = -kT \ln \frac{P(\text{white at the cluster})}{P(\text{white far away})},
$$

and one simulation with no kinase at all gives $\Delta F$ at every site. This checks Bennett's method, and also the
paper's own check, Jarzynski's method, which walks the kinase outwards and adds up $-kT\ln\langle e^{-\Delta U/kT}\rangle$ for each step
{cite:p}`jarzynski1997`.
"""

# %%
white = landscape.white_probability(named["C"], box=50, sweeps=5 * binding_sweeps, seed=seed).mean(axis=0)
landscape_at_c = -np.log(white / white[0].mean())  # the box's edge stands for far away

tricritical = blume_capel_plane.at(delta_t, T_t)
reach, long_run = jarzynski_box // 2 - 5, 7 * binding_sweeps
steps, last_snapshot, last_average = landscape.jarzynski_profile(
    tricritical, box=jarzynski_box, distance=reach, sweeps=long_run, seed=seed
)
row_of_white = landscape.white_probability(tricritical, box=jarzynski_box, sweeps=long_run, seed=seed)
row_of_white = row_of_white[:, jarzynski_box // 2, jarzynski_box // 2 :]
by_ratio = {
    name: [Estimate.jackknife(lambda p: -np.log(p[0] / p[1]), chains[:, [r, reach]]) for r in steps.distance]
    for name, chains in {"random": row_of_white[1::2], "white": row_of_white[::2]}.items()
}

# %% tags=["hide-input", "remove-output"]
fig, (left, right) = plt.subplots(1, 2, figsize=(style.WIDTH, 3.4))
mask = receptors.in_box(None, 50)
image = left.imshow(
    np.where(mask, np.nan, landscape_at_c), cmap="RdBu", vmin=-0.8, vmax=0.8, extent=(-25.5, 24.5, 24.5, -25.5)
)
left.set(
    xlim=(-15.5, 15.5),
    ylim=(15.5, -15.5),
    xlabel="x (sites)",
    ylabel="y (sites)",
    title="a  The landscape at C",
    facecolor=style.GREEN,
)
left.plot(0, 0, "s", color="magenta")
fig.colorbar(image, label="ΔF (kT)", extend="both")
settled = pd.concat(everything).query("problem == '' and ratio_error < 0.5")
right.axline((0, 0), slope=1, color=style.GRAY, linewidth=0.8)
right.errorbar(settled.ratio, settled.energy, settled.error, settled.ratio_error, "o", markersize=3)
right.set(xlabel="ΔF by the ratio (kT)", ylabel="ΔF by Bennett's method (kT)", title="b  The points of Fig. 6")
report.figure("landscape", fig)

fig = plt.figure(figsize=(style.WIDTH, 2.9))
first, second, ax = fig.subplots(1, 3, width_ratios=(1, 1, 1.7))
for panel, picture, title in ((first, last_snapshot, "a  A snapshot"), (second, last_average, "b  The average")):
    plots.lattice(panel, picture, title)
    plots.proteins(panel, receptors.in_box(None, jarzynski_box), (jarzynski_box // 2, jarzynski_box // 2 + reach - 1))
curves = {"step by step": steps[["energy", "error"]].to_numpy()}
curves |= {f"ratio, {name} starts": np.array([(e.value, e.error) for e in row]) for name, row in by_ratio.items()}
for name, (value, error) in ((name, curve.T) for name, curve in curves.items()):
    ax.plot(steps.distance, value, label=name)
    ax.fill_between(steps.distance, value - error, value + error, alpha=0.25)
ax.set(xlabel="distance from the cluster (sites)", ylabel="free energy (kT)", title="c  The profile")
ax.legend()
report.figure("fig-s5", fig)
depth = energy(steps.iloc[steps.energy[:8].argmin()])
from_random, from_white = (row[steps.energy[:8].argmin()] for row in by_ratio.values())
report.values(depth=depth, from_random=from_random, from_white=from_white, box=jarzynski_box)
report.claim(
    "jarzynski",
    depth,
    "In a box smaller than the paper's, the receptors whiten even the far end of the path.",
    note=f"In this box of {jarzynski_box}², the ratio gives {from_random} from random starts and {from_white} from white "
    "ones. If those disagree, the value is not that of equilibrium.",
)

# %% [markdown]
r"""
```{glue:figure} landscape
:name: lattice-landscape
:alt: Rings of attraction and repulsion round three receptors, and a plot on which two methods fall on the diagonal.

(a) In a microemulsion each receptor has an attractive rim and then a repulsive ring. The three rings meet at the
kinase's site. (b) Bennett's method agrees with the ratio. They share chains, so this checks the formula, not equilibration.
```

```{glue:figure} fig-s5
:name: lattice-fig-s5
:alt: A snapshot and an average at the tricritical point, and the free energy against distance by two methods.

**Fig. S5 of the paper.** The kinase's free energy along a row at the tricritical point, in a box of {glue:text}`box`
sites a side, with bands of one standard error.
```

The well is {glue:text}`depth` $kT$ deep step by step, from random starts like the paper's. The ratio gives
{glue:text}`from_random` from random starts and {glue:text}`from_white` from white ones. Compare those two before believing
any of them. A small box nearly settles, but its well is shallow, because the receptors tilt all of it towards white and the end
of the path is not far away. A box of 200 × 200 does not settle in the time that we give it: a random start stays too
gray, which deepens the well towards the paper's −1.5, and a white start stays too white.

### Is the tricritical point special?

The ratio splits the binding energy in two:

$$
\Delta F / kT = \underbrace{\ln P(\text{white far away})}_\text{rarity} \; \underbrace{- \ln P(\text{white at the cluster})}_\text{never negative}.
$$

However well the receptors gather white lipids, $\Delta F$ cannot fall below the first term. Where black and white are
equally common and gray is scarce, that floor is close to $-\ln 2 = -0.69$, which is why Fig. 6 shows so many values near $-0.6$. To bind more
strongly, white must be *rare*. We follow both terms along the critical line, past the tricritical point, and down the
gray side of the first-order line. We also vary the box, and test the paper's explanation: that correlations fall off
as $r^{-\eta}$ with $\eta = 0.15$ at the tricritical point, against $0.25$ at a critical one.
"""

# %%
# The colder point does not settle in any time that we can afford, so the effort goes to the warmer one.
beyond = pd.concat(
    [bind(blume_capel_plane, [place], effort=n) for place, n in {(1.99, 0.55): 30, (2.0, 0.45): 2}.items()]
)
path = pd.concat([on_critical[:5], on_tricritical[:3], beyond])
path["rarity"] = np.log(path.white_far)

factors = np.array([1, 1.04, 1.08, 1.12, 1.2])
by_box = {
    side: bind(blume_capel_plane, [(delta_t, f * T_t) for f in factors], effort=side // 6, box=side, far=side)
    for side in (16, 32)
}

sides = np.array([8, 12, 16, 24, 32])
exact_points = {"critical": boundary.iloc[0], "tricritical": boundary[boundary.line == "tricritical"].iloc[0]}
decay = {
    name: [
        structure.far_correlation(lattice.Model(p["T"], p.delta), int(n), binding_sweeps * int(n) // 2, seed)
        for n in sides
    ]
    for name, p in exact_points.items()
}

# %% tags=["hide-input", "remove-output"]
fig = plt.figure(figsize=(style.WIDTH, 6))
axes = fig.subplot_mosaic("aa;bc")
x, sure = np.arange(len(path)), (path.problem == "").to_numpy()
axes["a"].bar(x[sure], path.rarity[sure], color="0.85", label="rarity: ln P(white far away)")
axes["a"].errorbar(x[sure], path.energy[sure], path.error[sure], fmt="o", label="ΔF")
for position in x[~sure]:
    axes["a"].text(position, -0.2, "unsettled", rotation=90, ha="center", va="top", color=style.GRAY)
for position, name in ((2, "critical line"), (6, "tricritical Δ"), (8.5, "first-order line")):
    axes["a"].text(position, 0.1, name, ha="center")
axes["a"].set_xticks(x, [f"{row.delta:.3f}\n{row.T:.3f}" for row in path.itertuples()])
axes["a"].set(
    xlabel="Δ / J (above) and kT / J (below)",
    ylabel="kT",
    xlim=(-0.6, len(x) - 0.4),
    ylim=(None, 0.45),
    title="a  Binding follows the rarity of white",
)
axes["a"].legend(loc="lower left")
for side, table in by_box.items():
    axes["b"].errorbar(
        factors, table.energy.where(table.problem == ""), table.error, fmt="o-", label=f"both boxes {side}²"
    )
axes["b"].errorbar(
    1 + np.array([0, 0.02, 0.04]),
    on_tricritical.energy[:3],
    on_tricritical.error[:3],
    fmt="s",
    label="50² and 30²",
)
axes["b"].set(xlabel="T / tricritical T", ylabel="ΔF (kT)", title="b  The size of the box")
axes["b"].legend()
eta = {}
for name, estimates in decay.items():
    value, error = np.array([(e.value, e.error) for e in estimates]).T
    fit, covariance = np.polyfit(np.log(sides / 2), np.log(value), 1, w=value / error, cov="unscaled")
    eta[name] = Estimate(-fit[0], covariance[0, 0] ** 0.5)
    line = axes["c"].errorbar(sides / 2, value, error, fmt="o", label=f"{name}: η = {eta[name]}")
    axes["c"].plot(sides / 2, np.exp(np.polyval(fit, np.log(sides / 2))), color=line[0].get_color())
axes["c"].set(
    xscale="log", yscale="log", xlabel="r = half the box (sites)", ylabel="⟨σσ′⟩", title="c  The decay of correlations"
)
axes["c"].minorticks_off()
axes["c"].set_xticks(sides / 2, sides // 2)
axes["c"].set_yticks([0.3, 0.35, 0.4, 0.45, 0.5], ["0.30", "0.35", "0.40", "0.45", "0.50"])
axes["c"].legend()
report.figure("tricritical", fig)

best, rival = on_tricritical.iloc[2], beyond.iloc[0]
trusted = beyond[beyond.problem == ""]
report.values(
    rarity=np.log(best.white_far),
    white_far=f"{best.white_far:.0%}",
    rival=f"{energy(rival)} kT" + (", although its chains have not settled" if rival.problem else ""),
    eta_critical=eta["critical"],
    eta_tricritical=eta["tricritical"],
)
report.claim(
    "tricritical-strongest",
    not ((trusted if len(trusted) else beyond).energy < best.energy - 0.2).any(),
    f"At (1.99, 0.55) the energy is {energy(rival)} kT, because white is rarer still.",
    note="" if len(trusted) else "Neither point has settled in this run.",
)

# %% [markdown]
r"""
```{glue:figure} tricritical
:name: lattice-tricritical
:alt: Binding energies track the logarithm of the far white probability; curves for two box sizes; two power laws.

(a) Each binding energy lies just above the floor that rarity sets (bar). (b) Binding at the tricritical $\Delta$ in
boxes of different sizes; the squares are from Fig. 6. (c) Correlations across half a box decay more slowly at the
tricritical point than at a critical one. The slope is $-\eta$.
```

We measure exponents of {glue:text}`eta_tricritical` and {glue:text}`eta_critical`, in line with those values. But they
are not why binding is strong. At the paper's best point the far membrane is mostly gray and only
{glue:text}`white_far` white, which alone allows {glue:text}`rarity` $kT$; the receptors need only hold on to a white
droplet. Beside the first-order line white is rarer still, and at $(\Delta, T) = (1.99, 0.55)$ the energy is
{glue:text}`rival`. A field does the same by making the membrane black: at $H = 0.1$, $\Delta = 0$, $T = 1.5$ it is
{glue:text}`binding_cold_field` $kT$. Panel b fits the paper's remark that the best temperature falls as the box
grows, but cannot show that it reaches the tricritical one. **Strong recruitment needs a membrane in which a white phase is almost, but not quite, stable.** The tricritical
point is one end of that region, and not its strongest.

### Is the lamellar phase real?

A phase in equilibrium does not depend on how it was prepared. So we draw the main diagram again, from all-white
lattices, and compare the energies.
"""

# %%
ordered, ordered_images = phase_diagram(plane, start="white")
cells = [plane.at(d, t) for t in plane.temperatures for d in plane.deltas]
quenched_energy, ordered_energy = (
    np.array([m.energy(spins).mean() for m, spins in zip(cells, images.snapshots, strict=True)]) / size**2
    for images in (main_images, ordered_images)
)
excess = (quenched_energy - ordered_energy).reshape(grid, grid)

# %% tags=["hide-input", "remove-output"]
fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3.3), sharey=True)
plots.diagram(axes[0], main, "From random starts")
plots.diagram(axes[1], ordered, "From white starts").set_ylabel("")
image = axes[2].imshow(excess, cmap="PuOr_r", vmin=-0.6, vmax=0.6, origin="lower", aspect="auto", extent=(0, 8, 0.2, 3))
axes[2].set(xlabel="Δ / J", title="Random minus white")
fig.colorbar(image, label="energy per site (J)", extend="both")
plots.legend(fig)
report.figure("lamellar", fig)
lobe = (main.phases == CLASSES.index("lamellar")) & (plane.deltas < 6)
lost = lobe & (ordered.phases == CLASSES.index("black/white"))
report.values(
    lobe_lost=f"{lost.sum()} of the {lobe.sum()}",
    lobe_excess=Estimate.of_mean(excess[lost]) if lost.sum() > 1 else "an unmeasured amount of",
)

# %% [markdown]
r"""
```{glue:figure} lamellar
:name: lattice-lamellar
:alt: Two phase diagrams and a map of their energy difference. The lamellar lobe is absent from the second.

The red lamellar wedge, or *lobe* (left), vanishes from a white start (middle). On the right, brown marks where the
random start is stuck at the higher energy, and purple where the white start is.
```

From a white start, {glue:text}`lobe_lost` lamellar cells with $\Delta < 6$ stay uniform. In them the stripes cost
{glue:text}`lobe_excess` $J$ more per site, and frozen stripes have little entropy to pay for that. **The lobe is
mostly a quench that got stuck**: the surfactant coats the domain walls, which then cannot move. For $\Delta > 6$ the
sign turns, and it is the white start that is stuck. Neither start is right everywhere, which is the reason to try both.

### Critical or microemulsion?

The paper's network has to learn every pattern at every position. A convolutional network slides the same small filters
over the whole lattice, and ours also gives the same answer if the lattice is turned, mirrored, or has black and white
exchanged. To compare the two fairly we draw state points uniformly over the plane, boundaries and all, and train both
on the same images.

The labels come from fixed rules on *order parameters*, plain numbers such as the gray fraction (see Fig. S1). Within the
yellow class we fit $1/S(k) = a + bk^2 + ck^4$, and call a point a microemulsion if $b < 2\sqrt{ac}$, which is when $G(r)$
oscillates. Test points are new, and each is labelled by seven chains other than the one that the networks see.
"""

# %%
seen = survey.survey(plane, survey_points, samples=4, size=size, sweeps=sweeps, seed=(seed, 6))
unseen = survey.survey(plane, survey_points // 2, samples=1, judges=7, size=size, sweeps=sweeps, seed=(seed, 7))

convolutional = convnet.train_convnet(seen.images, seen.labels, classes=7, epochs=12, seed=seed)
seen_six = survey.as_six(seen.labels)
retrained = network.Classifier(
    network.train(seen.images.averaged, seen_six, rate, classes=6, batch=batch, seed=seed),
    network.train(seen.images.snapshots, network.AS_SNAPSHOT_CLASS[seen_six], rate, classes=4, batch=batch, seed=seed),
)
seven = convolutional.outputs(unseen.images)[:, 0]
guesses = {
    "paper's network,\n156 points": classifier.outputs(unseen.images)[:, 0].argmax(-1),
    "paper's network,\nsame images": retrained.outputs(unseen.images)[:, 0].argmax(-1),
    "convolutional": survey.as_six(seven.argmax(-1)),
    "order parameters": labels.rule_labels(labels.order_parameters(unseen.images))[:, 0],
}
errors = {name: Estimate.of_mean(100 * (guess != survey.as_six(unseen.labels))) for name, guess in guesses.items()}

# %% tags=["hide-input", "remove-output"]
fig, (left, right) = plt.subplots(1, 2, figsize=(style.WIDTH, 3.9), width_ratios=(1.5, 1))
plots.diagram(
    left, lattice.Diagram(plane, convolutional.outputs(main_images), survey.SEVEN_CLASSES), "The convolutional network"
)
right.barh(list(errors), [e.value for e in errors.values()], xerr=[e.error for e in errors.values()], color="0.6")
right.set(xlabel="errors on six classes (%)")
right.invert_yaxis()
plots.legend(fig, survey.SEVEN_CLASSES)
report.figure("convolutional", fig)


def yellow(points):
    """The points of the yellow class, which of them are microemulsions, and the gray fraction of one snapshot."""
    chosen = survey.as_six(points.labels) == survey.CRITICAL
    return chosen, points.labels[chosen] == survey.MICROEMULSION, (points.images.snapshots[chosen, 0] == 0).mean((1, 2))


_, is_microemulsion, gray = yellow(seen)
threshold = max(gray, key=lambda cut: ((gray > cut) == is_microemulsion).mean())
band, is_microemulsion, gray = yellow(unseen)
called = seven[band, survey.MICROEMULSION] > seven[band, survey.CRITICAL]
report.values(
    **dict(zip(("error_boxes", "error_paper", "error_convolutional", "error_rules"), errors.values(), strict=True)),
    n_unseen=f"{len(unseen.labels):,}",
    n_band=band.sum(),
    told_apart=Estimate.of_mean(100 * (called == is_microemulsion)),
    told_by_gray=Estimate.of_mean(100 * ((gray > threshold) == is_microemulsion)),
    commoner=f"{max(is_microemulsion.mean(), 1 - is_microemulsion.mean()):.0%}",
)

# %% [markdown]
r"""
```{glue:figure} convolutional
:name: lattice-convolutional
:alt: A phase diagram with seven classes, and a bar chart of four methods' error rates.

The convolutional network splits the yellow band in two. The bars are errors on {glue:text}`n_unseen` new state points.
```

On the six classes the paper's network is wrong {glue:text}`error_boxes`% of the time when trained at our 156 points, and
{glue:text}`error_paper`% when trained on the new images. The convolutional network is wrong
{glue:text}`error_convolutional`% of the time. Among the {glue:text}`n_band` test points in the band, it tells critical from
microemulsion in {glue:text}`told_apart`%, where always guessing the commoner scores {glue:text}`commoner`. **Building in what
we know matters more than size.** It has far fewer weights, but it respects the symmetries, and its averages over sites
include the gray fraction and $|m|$, which help to define the labels.

Plain order parameters on the same single images are wrong {glue:text}`error_rules`% of the time, and one threshold on the
gray fraction splits the band in {glue:text}`told_by_gray`%. They have a head start, since they define the labels. But it
is a fair warning: once you know what to look for, you may not need a network.

(lattice-own)=
## Your own system

This section follows the first ten parameters, which the setup cell turned into `own_plane`, `own_mask` and `own_box`.
For example, `lipidlab run lattice -p L 1.5 -p K 1` draws that
cross-section, and `-p delta 3 -p T 1.2 -p spacing 12` moves the kinase's state point and spreads the receptors.
"""

# %%
own, own_images = phase_diagram(own_plane, start)
own_model = own_plane.at(delta, T)
own_binding = lattice.binding_energies([own_model], own_mask, box=own_box, sweeps=2 * binding_sweeps, seed=seed).iloc[0]

# %% tags=["hide-input", "remove-output"]
sureness = np.where(np.arange(len(CLASSES))[:, None] == own.phases.ravel(), own.confidence.ravel(), np.nan)
found = [row for row in sureness if np.isfinite(row).any()]
chosen = [int(np.nanargmax(row)) for row in found]
places = [(own_plane.deltas[cell % grid], own_plane.temperatures[cell // grid]) for cell in chosen]
titles = [CLASSES[own.phases.flat[cell]].replace("microemulsion/", "microem./") for cell in chosen]
report.figure("your-system", diagram_with_snapshots(own, places, own_images.snapshots[chosen, 0], titles))
report.table(
    "your-system-cells",
    pd.DataFrame(
        {
            "delta": np.tile(own_plane.deltas, grid),
            "T": np.repeat(own_plane.temperatures, grid),
            "phase": np.take(CLASSES, own.phases.ravel()),
            "confidence": own.confidence.ravel(),
        }
    ),
)
report.values(
    own_point=f"Δ = {delta:g}, T = {T:g}",
    own_sites=own_mask.sum(),
    own_binding=f"unsettled: {own_binding.problem}. Raise binding_sweeps"
    if own_binding.problem
    else f"{energy(own_binding)} kT",
)

# %% [markdown]
r"""
```{glue:figure} your-system
:name: lattice-your-system
:alt: The phase diagram for the chosen parameters, with one snapshot for each class found.

Your cross-section, with a snapshot from the surest cell of each class. The networks know only six classes, so look at
the snapshots before trusting a colour. Every cell is listed in the results folder, in `tables/your-system-cells.csv`.
```

At {glue:text}`own_point`, with {glue:text}`own_sites` receptor sites, the binding energy is {glue:text}`own_binding`.
"""

# %% tags=["hide-input", "remove-output"]
# The measurements behind the supplementary figures, whose claims the scorecard needs.
ising = lattice.quench([lattice.Model.ising(t) for t in temperatures], size, 8 * samples, sweeps, seed=(seed, 8))
ising_T = np.concatenate([np.linspace(1.0, 2.15, 12), np.linspace(2.39, 3.54, 12)])  # not near the transition
ising_training = lattice.quench(
    [lattice.Model.ising(t) for t in ising_T], size, training_samples, sweeps, seed=(seed, 9)
)
specialist = network.train(ising_training.averaged, (ising_T > 2.27).astype(int), rate, batch=batch, seed=seed)
ising_outputs = classifier.outputs(ising), specialist.outputs(ising.averaged)
ising_edges = [edge(temperatures, outputs, 0) for outputs in ising_outputs]
report.claim(
    "ising-tc", ising_edges[1], "A small lattice blurs the transition, and the network puts its edge within the blur."
)

for d in (0, 1):
    upper_edge = scan([blume_capel_plane.at(d, t) for t in temperatures], temperatures)
    report.claim(
        f"blume-capel-tc-{d}", upper_edge, "A small lattice stays mostly one colour somewhat above the true transition."
    )
deltas = np.linspace(1.6, 2.4, 41)
first_order = scan([blume_capel_plane.at(d, 0.5) for d in deltas], deltas)
report.claim(
    "blume-capel-first-order", first_order, "Quenches fall into gray before the true transition, and stay there."
)

pair = receptors.single_site(3)
pair_tables = (
    bind(blume_capel_plane, along_line[:5] + along_line[10:], pair),
    pd.concat(
        [bind(blume_capel_plane, near_tricritical[::2], pair, effort=5), bind(blume_capel_plane, around_it[1:], pair)]
    ),
    bind(plane, abc + main_places[2:8], pair),
)
weaker = pair_tables[1].iloc[1]
share = weaker.energy / best.energy
report.claim(
    "pair-weaker",
    Estimate(share, abs(share) * np.hypot(weaker.error / weaker.energy, best.error / best.energy)),
    "These chains relax slowly; longer runs settle it.",
)
report.scorecard()

# %% [markdown]
r"""
## Scorecard

The accepted ranges were fixed before this chapter first ran, though after exploratory runs. The two first-order points
are our choice: the paper claims only the strongest of the states that it tested. The claims use the paper's cross-sections, whatever you
choose for your own system.

```{glue} scorecard
```

### Where we depart from the paper

- **Signs.** Our copy of Eq. 1 had lost its signs. The form above reproduces the paper's points A, B and C.
- **Sweeps.** Ours is one attempt per site; the paper's is 100. Lattices over 64 × 64 are swept in strips.
- **Labels.** The paper labelled its training points by eye, and lists them only in a figure. Ours lie in regions that
  fixed rules label alike; the rules agree with {glue:text}`agreement` of the test images.
- **Training.** Pixels enter as −1, 0 and 1, not 0, ½ and 1. The networks can represent the same functions, but train
  reliably on fewer images. The choice may matter in a field (Fig. 5). The paper's learning rate is lost, so we choose it on validation images, and we add no
  epochs to reach a target score. The `quick` profile uses fewer images, larger batches and shorter quenches.
- **Receptors.** The paper shows their places only in figures that our copy lacks. Ours put the nearest receptor site
  3 from the kinase.
- **Windows and points.** The ranges of Δ and T, and all binding points but A, B, C and the tricritical ones, are ours.
- **Binding runs.** The paper re-randomises its lattices every 1,000 of our sweeps. Near the tricritical point they need
  far longer to settle, so we equilibrate instead, add a move that exchanges black and white everywhere, and solve for
  Bennett's best $C$. In place of its one run of 500,000 sweeps we have 16 or 32 shorter ones, which give an error.
  In the `quick` profile the box of Fig. S5 is smaller than the paper's 200 × 200.
- **Fig. S9** lacks the paper's extra coupling $K_2$ and its overlays, which we do not have. Figs. 1, 7 and S10 are our
  own schematics.

## Exercises

```{exercise} Onsager's energy
:label: lattice-onsager
At its critical temperature, $2/\ln(1 + \sqrt2)$, the infinite Ising model has an energy of exactly $-\sqrt2$ per site.
Measure it on lattices of side 8, 16 and 32. How does the difference shrink? Its size at side 8 is your `answer`.
```

```{solution-start} lattice-onsager
:class: dropdown
```
"""

# %%
onsager = lattice.Model.ising(2 / np.log(1 + np.sqrt(2)))
for side in (32, 16, 8):
    chains = lattice.Chains(onsager, side, replicas=64, start="white", seed=seed).run(2000)
    gap = chains.average(100, 50, onsager.energy) / side**2 + np.sqrt(2)
    print(f"side {side}: off by {Estimate.of_mean(gap)}")
report.answer(abs(gap.mean()), within=0.02)

# %% [markdown]
r"""
It halves when the side doubles. At a critical point correlations reach across any box, so the box's size always shows.

```{solution-end}
```

```{exercise} Composition instead of fields
:label: lattice-composition
An experimenter sets how much surfactant there is, not $\Delta$. Redraw the main diagram against the gray fraction, as
the paper proposes. Why are some compositions missing?
```

```{solution-start} lattice-composition
:class: dropdown
```
"""

# %%
gray_fraction = (main_images.snapshots == 0).mean(axis=(1, 2, 3))
fig, ax = plt.subplots()
ax.scatter(gray_fraction, [m.T for m in cells], 14, [plots.COLOURS[CLASSES[i]] for i in main.phases.flat])
ax.set(xlabel="gray fraction", ylabel="kT / J")
plots.legend(fig)
plt.show()

# %% [markdown]
r"""
The whole blue region shrinks to a thin strip, since separated membranes hold little surfactant. At low temperature the
gray fraction jumps from about a half to nearly 1. Many of the cold, partly gray points are stuck quenches: in the ground
state the jump is from 0 to 1, at $\Delta = 6$. A membrane mixed inside such a gap would split into the phases at its ends.

```{solution-end}
```

```{exercise} When does a microemulsion repel?
:label: lattice-spacing
The paper proposes that spreading the receptors could reverse the signal. At point C, find the spacing at which
attraction turns into repulsion.
```

```{solution-start} lattice-spacing
:class: dropdown
```
"""

# %%
for distance in (5, 6, 7, 9, 11, 14):
    row = lattice.binding_energies([named["C"]], distance, box=32, far=20, sweeps=binding_sweeps, seed=seed).iloc[0]
    print(f"spacing {distance:2}: {Estimate(row.energy, row.error)} kT")

# %% [markdown]
r"""
The sign turns near a spacing of 7, as the gap from the kinase to the receptors nears the dip in $G(r)$. At
wide spacings the kinase no longer feels them.

```{solution-end}
```

```{exercise} Bennett by hand
:label: lattice-bennett
Let the swap's cost $\Delta U_{1\to2}$ be Gaussian with mean $\Delta F + s^2/2$, and $\Delta U_{2\to1}$ with mean
$-\Delta F + s^2/2$, both with standard deviation $s$, in $kT$. Sample 100 of each for $\Delta F = 1$ and $s = 3$. Estimate
$\Delta F$ by Bennett's formula with $C = 0$, and by Jarzynski's $-\ln\langle e^{-\Delta U_{1\to2}}\rangle$. Repeat 200
times. Which is biased? The mean of Bennett's estimates is your `answer`.
```

```{solution-start} lattice-bennett
:class: dropdown
```
"""

# %%
forward, reverse = rng.normal([[[1 + 4.5]], [[-1 + 4.5]]], 3, (2, 200, 100))
two_sided = -np.log((1 / (1 + np.exp(forward))).mean(axis=1) / (1 / (1 + np.exp(reverse))).mean(axis=1))
one_sided = -np.log(np.exp(-forward).mean(axis=1))
print(f"Bennett:   mean {two_sided.mean():.2f}, spread {two_sided.std():.2f}")
print(f"Jarzynski: mean {one_sided.mean():.2f}, spread {one_sided.std():.2f}")
report.answer(two_sided.mean(), within=0.1)

# %% [markdown]
r"""
The one-sided average is ruled by rare, low costs that a short run misses, so it is both noisy and too high. That is why
the kinase in Fig. S5 moves only one site at a time.

```{solution-end}
```

## Summary

- A network trained on one cross-section sketches the others, but it maps what a quench looks like, which need not be
  equilibrium. The lamellar lobe is mostly frozen history.
- Critical membranes and coarse microemulsions recruit a kinase about equally. A fine microemulsion repels it.
- Binding is limited by how rare the kinase's favourite lipids are. It is strong near the tricritical point, and stronger
  beside a first-order transition or in a field.

## Supplementary figures
"""

# %% tags=["hide-input", "remove-output"]
fig = plt.figure(figsize=(style.WIDTH, 6.4))
axes = fig.subplot_mosaic("aabb;aabb;ccde;ccfg")
plots.diagram(axes["a"], main, "a  Training points", pale=True)
axes["a"].scatter(
    points.delta, points["T"], 16, [plots.COLOURS[phase] for phase in points.phase], edgecolor="k", linewidth=0.4
)
plots.diagram(
    axes["b"], lattice.Diagram(plane, classifier.averaged.outputs(main_images.averaged)), "b  From averaged images"
)
alone = lattice.Diagram(plane, classifier.snapshot.outputs(main_images.snapshots), network.SNAPSHOT_CLASSES)
plots.diagram(axes["c"], alone, "c  From snapshots")
close = lattice.quench([plane.at(6.2, 1.49), plane.at(6.8, 1.49)], size, 1, sweeps, seed=(seed, 10))
for key, picture, title in zip(
    "defg",
    [*close.snapshots[:, 0], *close.averaged[:, 0]],
    ("d  Fluid", "Gray", "Fluid, averaged", "Gray, averaged"),
    strict=True,
):
    plots.lattice(axes[key], picture, title)
plots.legend(fig, (*CLASSES, "structured"))
report.figure("fig-s1", fig)

report.figure(
    "fig-s2",
    side_by_side([phase_diagram(replace(plane, K=0, L=strength, delta_range=(-4, 4)))[0] for strength in (1, 2)]),
)
report.figure("fig-s3", side_by_side([phase_diagram(replace(plane, H=field))[0] for field in (0.1, 0.5)]))

fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3))
binding_panel(axes[0], blume_capel, pair_tables[0], "a  Blume-Capel")
binding_panel(axes[1], zoomed, pair_tables[1], "b  Tricritical", zoom=True)
marks = binding_panel(axes[2], main, pair_tables[2], "c  K = 2, L = 3")
fig.colorbar(marks, ax=axes, label=plots.ENERGY_LABEL, extend="both", ticks=[-2, -1, 0, 0.5])
report.figure("fig-s4", fig)

fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3.1), sharey=True)
for ax, outputs, names, title in zip(
    axes,
    ising_outputs,
    (CLASSES[:3], ("black/white", "fluid")),
    ("a  The general network", "b  Trained on the Ising model"),
    strict=True,
):
    for i, name in enumerate(names):
        spread = outputs[..., i].std(axis=1, ddof=1) / outputs.shape[1] ** 0.5
        ax.errorbar(
            temperatures,
            outputs[..., i].mean(axis=1),
            spread,
            fmt="o-",
            markersize=3,
            color=plots.COLOURS[name],
            markeredgecolor="0.3",
            markeredgewidth=0.3,
        )
    ax.axvline(2 / np.log(1 + np.sqrt(2)), color="k", linestyle="--", linewidth=1)
    ax.set(xlabel="kT / J", title=title)
axes[0].set_ylabel("mean output")
plots.legend(fig, CLASSES[:3])
report.figure("fig-s7", fig)
report.values(ising_general=ising_edges[0], ising_specialist=ising_edges[1])

fig, ax = plt.subplots(figsize=(6.2, 4.4))
plots.diagram(ax, blume_capel, pale=True)
ax.plot(boundary.delta[:6], boundary["T"][:6], "k--", label="critical")
ax.plot(boundary.delta[5:], boundary["T"][5:], "k-", label="first order")
ax.plot(boundary.delta[5], boundary["T"][5], "ko", label="tricritical point")
mean_field = np.linspace(4 / 3, 8 / 3, 50)
ax.plot(mean_field * np.log(2 * (4 / mean_field - 1)), mean_field, ":", color=style.BLUE, label="critical, mean field")
ax.legend(loc="upper right")
plots.legend(fig)
report.figure("fig-s8", fig)

fig, ax = plt.subplots(figsize=(5.5, 3.4))
u, v = np.meshgrid(np.linspace(-0.15, 1.2, 60), np.linspace(-0.5, 0.5, 61))
ax.streamplot(u, v, u * (1 - u), 1.3 * v, color="0.75", density=0.8, linewidth=0.7)
scale = np.linspace(0, 8, 100)
ax.plot(1 / (1 + 30 * np.exp(-scale)), 2e-5 * np.exp(1.3 * scale), color=style.RED, linewidth=2)
for position, name in ((0, "tricritical"), (1, "Ising")):
    ax.plot(position, 0, "ko", markersize=8)
    ax.text(position, -0.11, name, ha="center", backgroundcolor="w")
ax.set(xticks=[], yticks=[], ylim=(-0.5, 0.5), xlabel="along the critical line →", ylabel="away from it (hotter) →")
report.figure("fig-s10", fig)

# %% [markdown]
r"""
````{dropdown} Fig. S1: the training points, and each network alone
```{glue:figure} fig-s1
:name: lattice-fig-s1
:alt: Training points on the phase diagram, the diagrams of the two networks, and fluid and gray images.

**Fig. S1 of the paper.** The snapshot network merges three classes as "structured". Panel d shows why it is needed:
at $T = 1.49$ the fluid ($\Delta = 6.2$) and gray ($\Delta = 6.8$) states look more alike once averaged.
```

The first of these rules to match gives the label. Gray: over 80% of the sites are gray. Black/white:
$|\langle\sigma\rangle|$ or the neighbours' $\langle\sigma\sigma'\rangle$ is over 0.8. Crystal: gray lines cross at over 4% of the
sites. Lamellar: the averaged image keeps over 75% of a snapshot's mean square. Microemulsion/critical:
$\langle\sigma\sigma'\rangle$ is over 0.55 of the non-gray fraction. Anything else is fluid.
````

````{dropdown} Figs. S2 and S3: more cross-sections
```{glue:figure} fig-s2
:name: lattice-fig-s2
:alt: Two phase diagrams with K = 0.

**Fig. S2 of the paper.** Without $K$, the same regions appear at lower $\Delta$.
```

```{glue:figure} fig-s3
:name: lattice-fig-s3
:alt: Two phase diagrams in a field, in which the blue region grows.

**Fig. S3 of the paper.** A field widens the blue region, which now means black alone. As in Fig. 5, yellow here
marks an uneven fluid, and is no sign of a critical point.
```
````

````{dropdown} Fig. S4: two single sites
```{glue:figure} fig-s4
:name: lattice-fig-s4
:alt: Three pale phase diagrams with diamonds for the binding energy of two single sites.

**Fig. S4 of the paper.** One pinned site, 3 from the kinase, gives the pattern of Fig. 6 more weakly.
```
````

````{dropdown} Figs. S7 and S8: the network against known answers
```{glue:figure} fig-s7
:name: lattice-fig-s7
:alt: Network outputs against temperature for the Ising model, crossing near the exact transition.

**Fig. S7 of the paper.** Black/white ends at {glue:text}`ising_general` for the general network, and at
{glue:text}`ising_specialist` for one trained on the Ising model. The dashed line is the exact 2.269. The second network's
training temperatures stop 0.12 short of that line on either side, which itself tells it roughly where to cut.
```

```{glue:figure} fig-s8
:name: lattice-fig-s8
:alt: The Blume-Capel diagram with the literature's boundary and the mean-field line drawn over it.

**Fig. S8 of the paper.** The network against the boundary tabulated by Butera and Pernici (2018), and against mean-field
theory, which ignores fluctuations and puts the transition far too high.
```
````

````{dropdown} Fig. S10: from tricritical to Ising
```{glue:figure} fig-s10
:name: lattice-fig-s10
:alt: Flow lines leading from a tricritical fixed point past an Ising fixed point.

**Fig. S10 of the paper**, as our own schematic. The arrows show how a membrane seems to change as it is viewed more and
more coarsely. One that looks tricritical to a protein (red) can look like the Ising model in a microscope.
```
````

````{dropdown} The binding energies of Fig. 6
Energies are in $kT$: by Bennett's method, and by the ratio of the probabilities of white.

```{glue} binding-energies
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
