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
# A mixture: melting points and phase diagrams

A pure lipid bilayer melts at one temperature, $T_m$, from a solid *gel* into a liquid. Mix a lipid that melts high with
one that melts low, add cholesterol, and two liquids appear: a loose, *disordered* one (Ld) and a tight, *ordered* one (Lo).
A *phase diagram* says which phases each mixture holds. Measuring one takes about 400 samples. Could a machine that has
seen a few diagrams draw the next?

Aghaaminiha, Ghanadian, Ahmadi and Farnoud {cite:p}`aghaaminiha2020` trained a neural network to predict $T_m$, and a random
forest to predict diagrams. This chapter rebuilds both, tests them against simple baselines, and then fits a free energy,
whose diagrams cannot break the rules of thermodynamics.

**Our diagrams are mostly schematics, not measurements.** The paper's data is not available. Only one outline here is
traced from experiments; most other boundaries are a language model's estimates of the published shapes, and may be off by
0.1. Scores on them test the method, not the science. The melting points are measured ones, but fewer than the paper's. To
use better data, set `melting_data` or `diagram_data`.

**You will learn** to read a triangular diagram, why the way you split data decides the score, what a forest does outside
its data, and how a common tangent turns a free energy into a diagram.

**You need** NumPy, the lever rule, and the idea of training and test sets.

**It runs** in about a minute on two cores in the `quick` profile, which tunes on a coarser grid, grows a tenth of the trees
and searches a sample of the networks. The `paper` profile does all of it, in under 20 minutes. ± is one standard error.
"""

# %% tags=["parameters"]
high: str = "DPPC"  # Your high-melting lipid
low: str = "POPC"  # Your low-melting lipid
celsius: float = 22.0  # Your temperature (°C; -30 to 100)
composition: tuple[float, float, float] = (0.4, 0.4, 0.2)  # Your mole fractions of high, low and cholesterol (0 to 1)
melting_data: str = ""  # Your table of melting points (path)
diagram_data: str = ""  # Your table of landmarks or labelled points (path)
replace_data: bool = False  # Whether your tables replace the bundled ones, instead of adding to them
network_splits: int = 100  # Random splits on which the network is trained (10 to 2000)
searched_networks: int = 150  # How many of the 2,430 network shapes to try (10 to 2430)
tuning_steps: int = 30  # Steps along each side of the grid used for tuning (15 to 100)
tree_share: float = 0.1  # Share of the paper's trees that each forest grows (0.01 to 1)
seed: int = 0  # Seed of all random numbers (0 to 4e9)

# %%
from dataclasses import asdict, replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import RepeatedKFold

from lipidlab import style, ternary
from lipidlab.estimate import Estimate
from lipidlab.report import Report, published
from lipidlab.ternary import PHASES, classifiers, energy, hull, melting, network, observations, plots, taguchi
from lipidlab.ternary.classifiers import SVM, Forest

lipids = ternary.melting_data(melting_data, replace_data)
references = ternary.diagram_data(diagram_data, replace_data)
_ = ternary.predict_diagram(high, low, celsius), hull.checked(composition)  # refuse a bad question at once

rng = np.random.default_rng(seed)

moved = {"the melting data": melting_data, "the diagram data": diagram_data}
report = Report("ternary", changed=[name for name in moved if moved[name]])
paper = published("aghaaminiha2020_tables").set_index(["table", "row"]).value

# %% [markdown]
r"""
## Melting points from a neural network

A lipid is a head group and two chains. The heads here are PC, PE, PG, PS and PA, and SM (sphingomyelin) is a PC-like lipid
with another backbone. A chain is written as its carbons and double bonds: 18:1(9Z), or Δ9-cis, has 18 carbons and one kink, at
the ninth. Common lipids have short names: DLPC, DPPC, DSPC and DOPC have two chains of 12:0, 16:0, 18:0 and 18:1; POPC is
16:0-18:1 PC, and SDPC 18:0-22:6 PC. Long chains stick together and melt high; kinks spoil the packing. The paper
describes each lipid by eleven numbers.
"""

# %%
popc = ternary.parse("16:0-18:1 PC")
print(popc, popc.features())

# %% [markdown]
r"""
These are the chains' lengths (T1L, T2L), the molecular weight, the backbone, the head's size, whether the chains differ,
the kind and number of double bonds (ST, NU), the head's charge, and the first double bond in each chain. Our table has
{glue:text}`n-lipids` lipids, where the paper's had 65.

A *neuron* adds up its inputs with adjustable weights, and passes the sum through a *transfer function*, here the S-shaped
tanh. The network has a layer of four neurons, which feeds a layer of two. It trains on 70% of the lipids, stops where its error on
another 15% is least, and is tested on the rest. That leaves only {glue:text}`n-test` test lipids, so we repeat the whole
experiment on many random splits.
"""

# %%
x, tm = network.inputs(lipids.lipid), lipids.tm.to_numpy()
roles = network.splits(len(lipids), network_splits, seed)  # 0 trains, 1 validates, 2 tests
guesses = network.train(x, tm, roles, seed=seed)  # one network per split

tested = [(guess[role == 2], tm[role == 2]) for guess, role in zip(guesses, roles, strict=True)]
rmse = np.array([np.sqrt(np.mean((guess - truth) ** 2)) for guess, truth in tested])
scaled_rmse = rmse / [np.ptp(tm[role == 0]) for role in roles]
r2 = np.array([np.corrcoef(guess, truth)[0, 1] ** 2 for guess, truth in tested])


# %% tags=["hide-input", "remove-output"]
def median(values):
    """The median, with its bootstrap error."""
    return Estimate(np.median(values), np.median(rng.choice(values, (500, len(values))), axis=1).std())


fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3))
guess, truth = tested[0]
axes[0].plot(np.arange(len(truth)) + 1, truth, "o-", label="measured")
axes[0].plot(np.arange(len(truth)) + 1, guess, "s--", color=style.RED, label="network")
axes[0].set(xlabel="test lipid", ylabel="$T_m$ (°C)", title="a  The first split", ymargin=0.25)
axes[0].legend(ncols=2, loc="upper center", columnspacing=0.6, handlelength=1.2, fontsize=8)
axes[1].axline((0, 0), slope=1, color=style.GRAY, linewidth=0.8)
axes[1].plot(truth, guess, "o")
axes[1].set(xlabel="measured (°C)", ylabel="network (°C)", title=f"b  $R^2$ = {r2[0]:.2f}")
axes[2].hist(scaled_rmse, 20, color="0.7")
axes[2].axvline(0.06, color="k", linestyle="--", label="paper")
axes[2].set(xlabel="test RMSE / range of $T_m$", ylabel="splits", title="c  Every split")
axes[2].legend()
report.figure("fig-2", fig)

features = pd.DataFrame([lipid.features() for lipid in lipids.lipid], pd.Index(lipids.name, name="lipid"))
report.table("table-s1", features.assign(**{"Tm (°C)": tm}), rows=70)

smaller = "Our table is smaller than the paper's, and spans a narrower range of Tm."
lucky = np.mean(scaled_rmse <= 0.06)
report.claim("tm-r2", median(r2), smaller, "We take R² to be the squared correlation.")
report.claim("tm-rmse", median(scaled_rmse), f"The paper reports one split; {lucky:.0%} of ours do as well. {smaller}")

shapes = network.all_shapes()
shapes = list(dict.fromkeys([network.Shape(), *rng.permutation(shapes)]))[:searched_networks]
errors = network.train(x, tm, roles[:1], shapes, epochs=1000, seed=seed) - tm
search = pd.DataFrame({"layers": ["-".join(map(str, s.widths)) for s in shapes]}).assign(
    transfer=[s.transfer for s in shapes],
    validation=np.sqrt(np.mean(errors[:, roles[0] == 1] ** 2, axis=1)),
    test=np.sqrt(np.mean(errors[:, roles[0] == 2] ** 2, axis=1)),
)
search = search.assign(rank=search.validation.rank(method="first").astype(int)).set_index("rank")
shown = search[(search.index <= 4) | (search.index == search.index[0])].sort_index()
report.table("network-search", shown.rename(columns=lambda c: f"{c} RMSE (°C)" if c in ("validation", "test") else c))
report.values(
    **{
        "n-lipids": len(lipids),
        "n-test": len(truth),
        "rmse-median": f"{np.median(rmse):.0f}",
        "rmse-spread": "{:.0f} to {:.0f}".format(*np.percentile(rmse, (5, 95))),
        "lucky": f"{lucky:.0%}",
        "n-shapes": f"{len(shapes):,}",
    }
)

# %% [markdown]
r"""
```{glue:figure} fig-2
:name: ternary-fig-2
:alt: Predicted melting points follow the measured ones on one split, and a histogram shows a wide spread of errors over many splits.

**Fig. 2 of the paper** (a, b), and the root-mean-square error (RMSE) over all our splits (c), in the paper's scaled units.
```

The typical error is {glue:text}`rmse-median` °C, but nine splits in ten lie anywhere from {glue:text}`rmse-spread` °C.
With so few test lipids, one split's score is largely luck: {glue:text}`lucky` of ours match the paper's 0.06 or better.

The paper chose its network by trying every shape of two or three layers. We try {glue:text}`n-shapes` shapes on the first
split. The best on the validation lipids is partly just lucky on them, so compare the two columns.

```{glue:figure} network-search
:name: ternary-network-search
The four best shapes by validation error, and the paper's 4-2 tanh. Each starts from new random weights, so that one scores
differently than in Fig. 2.
```

The paper then predicts lipids that it had no data for.
"""

# %% tags=["hide-input", "remove-output"]
table_5 = [ternary.parse(name) for name in paper[5].index]
chains = [f"{n}:0" for n in range(6, 25, 2)] + [f"{n}:1(9{kind})" for n in (14, 16, 18) for kind in "ZE"] + ["18:2"]
heads = ("PC", "PG", "PS", "PA", "SM")
new = table_5 + [ternary.parse(f"{chain} {head}") for chain in chains for head in heads]
unused = np.full((len(roles), len(new)), 3)
committee = network.train(np.r_[x, network.inputs(new)], np.r_[tm, unused[0]], np.c_[roles, unused], seed=seed)
committee = committee[:, len(tm) :]
ours = pd.Series(np.median(committee, axis=0)[:13], paper[5].index)
columns = {
    "paper": paper[5],
    "our networks": ours.round(),
    "their spread": committee.std(axis=0)[:13].round(),
    "Gaussian process": [
        f"{e.value:.0f} ± {e.error:.0f}" for e in (ternary.melting_temperature(n, lipids) for n in table_5)
    ],
}
report.table("table-5", pd.DataFrame(columns).rename_axis("lipid"))
wide = np.median(committee, axis=0)[13:].reshape(len(chains), -1).round()
report.table("table-s4", pd.DataFrame(wide, pd.Index(chains, name="chains"), heads))

rising = ours.iloc[:5].is_monotonic_increasing
report.claim(
    "tm-chain-trend", float(rising), "The data has no chain under 12 carbons, so nothing guides the network there."
)
report.claim(
    "tm-cis-below-trans",
    median(committee[:, 6] - committee[:, 5]),
    note="Only the sign is tested, and our data has one trans lipid.",
)

# %% [markdown]
r"""
```{glue:figure} table-5
:name: ternary-table-5
**Table 5 of the paper.** Predicted $T_m$ in °C. Ours is the median over the splits' networks, with their standard deviation.
The last column is from a model that we come to below. Our data does hold 18:0 PA.
```

The order is sensible, but look at the paper's 6:0, 8:0 and 10:0 PG, which all melt at about −5 °C. That is probably a tanh
neuron running out of range, since 12:0 and 14:0 PG are 26 °C apart. Trust no column under 12 carbons: our data has no such
lipid, and the shortest form no bilayer at all.

## Diagrams from a random forest

Each point of a triangle is one mixture. The corners are the pure substances, and a component's share falls steadily from
its corner to the opposite side. So height gives the cholesterol, and lines parallel to the left side mark the
high-melting lipid.
"""

# %% tags=["hide-input", "remove-output"]
fig = plt.figure(figsize=(3.8, 3.3), layout="none")
ax = plots.triangle(fig, (0, 0, 1, 1), "high-melting", "low-melting", "High 0.4, low 0.4, cholesterol 0.2")
for share in (0.2, 0.4, 0.6, 0.8):
    for line in ([(share, 1 - share, 0), (share, 0, 1 - share)], [(1 - share, 0, share), (0, 1 - share, share)]):
        plots.marks(ax, np.array(line), color="0.85", linewidth=0.8)
plots.marks(
    ax, np.array([(0.4, 0.6, 0), (0.4, 0.4, 0.2), (0.8, 0, 0.2)]), "-o", color=style.BLUE, markevery=[1], markersize=7
)
report.figure("reading", fig)

# %% [markdown]
r"""
```{glue:figure} reading
:name: ternary-reading
:alt: An empty triangle with one point, joined by a slanted line to the bottom scale and by a level line to the right one.

Read the high-melting lipid on the bottom scale, and cholesterol on the right one. The low-melting lipid is the rest.
```

Each known diagram is drawn from a few *landmarks*, such as the corners of its three-phase region.
"""


# %% tags=["hide-input", "remove-output"]
def sheet(panels, draw, across=4, **options):
    """A figure of triangles. Each panel is (high, low, title, what to draw)."""
    fig, axes = plots.sheet([panel[:3] for panel in panels], across, **options)
    for ax, panel in zip(axes, panels, strict=True):
        draw(ax, panel[3])
    return fig


def filled(ax, content):
    """Draw a reference diagram, a free-energy one, or labelled points."""
    if isinstance(content, ternary.Diagram):
        return plots.diagram(ax, content)
    if isinstance(content, tuple):
        return plots.regions(ax, *content)
    return plots.landmarks(plots.regions(ax, *content.labelled(300)), content)


def dotted(ax, content):
    return plots.points(ax, *(content if isinstance(content, tuple) else content.labelled()))


known = [(*r.written, f"{r.name}  {r.celsius:g} °C", r) for r in references[-12:]]
report.figure("fig-1", sheet(known, filled, provenance=True))
meanings = (
    "liquid-disordered",
    "liquid-ordered",
    "solid-ordered (Lβ)",
    *["two phases coexist"] * 3,
    "three phases coexist",
    "Lo, with the cholesterol that it cannot dissolve",
)
report.table("table-1", pd.DataFrame({"class": range(1, 9), "phases": PHASES, "meaning": meanings}))

# %% [markdown]
r"""
```{glue:figure} fig-1
:name: ternary-fig-1
:alt: Eight coloured triangles. Most have a yellow dome of two liquids above a red triangle of three phases.

**Fig. 1 of the paper, as schematics.** Solid lines and dots are measured; dashed ones are estimated, or in H fitted to the
paper's class counts. No real boundary divides Ld from Lo, so the paper draws a level line from the point where the two
liquids become alike. BSM is brain sphingomyelin.
```

```{glue:figure} table-1
:name: ternary-table-1
**Table 1 of the paper.** The eight classes.
```

The paper cuts each diagram into 5,151 compositions, and treats each as one example with fifteen features: the two lipids'
descriptions, melting points and shares, and the temperature. Diagram H is kept for the test. For its BSM we use the
measured melting point of 18:0 SM, and for SDPC a predicted one. One classifier is a *random forest*, in which many decision trees
vote; the other is a *support vector machine* (SVM), which draws smooth boundaries.
"""

# %%
test = next((r for r in references if (r.high, r.low) == (ternary.parse("BSM"), ternary.parse("SDPC"))), references[-1])
training = [r for r in references if (r.high, r.low) != (test.high, test.low)]
examples = {r: classifiers.examples(r, melting=lipids) for r in references}  # inputs and labels
taught = [examples[r] for r in training]

counts = np.bincount(np.concatenate([labels for _, labels in taught]), minlength=8)
shares = pd.DataFrame({"ours (%)": 100 * counts / counts.sum(), "paper (%)": paper[2]}, pd.Index(PHASES, name="phases"))

# %% tags=["hide-input", "remove-output"]
report.table("table-2", shares.round(1))
report.claim("class-shares", np.ptp(shares.to_numpy(), axis=1).max())
excerpts = []
for r in training[:7]:
    points, labels = r.labelled()
    picked = rng.choice(len(points), 2)
    excerpt = classifiers.features(r.high, r.low, r.celsius, points[picked], lipids)
    excerpts.append(excerpt.assign(phase=labels[picked] + 1))
report.table("table-s2", pd.concat(excerpts))

# %% [markdown]
r"""
```{glue:figure} table-2
:name: ternary-table-2
**Table 2 of the paper.** The classes' shares of the training points.
```

Gel is rare, so a classifier could ignore it at little cost. The paper therefore resamples with *SMOTE*, which invents
points between neighbours of the rarest class, and draws a sample of the rest. SMOTE has three settings, and each classifier
two. Five levels of five settings make 3,125 combinations, but *Taguchi's design* needs only 25, chosen so that every pair
of levels meets once. Each is scored by leaving out one training diagram at a time.
"""

# %%
coarse = [classifiers.examples(r, tuning_steps, lipids) for r in training]
signal, folds = {}, {}
for method in (Forest, SVM):
    folds[method] = taguchi.cross_validate(taguchi.experiments(method, tree_share), coarse, seed)  # 25 rows
    signal[method] = taguchi.signal_to_noise(folds[method].mean(axis=1))  # level by setting

# %% tags=["hide-input", "remove-output"]
NAMES = {Forest: "forest", SVM: "SVM"}
levels = pd.concat({NAMES[m]: taguchi.LEVELS[m] for m in NAMES}, axis=1)
levels.columns, levels.index = [" ".join(pair) for pair in levels.columns], pd.RangeIndex(1, 6, name="level")
report.table("table-3", levels, digits=4)
best = np.concatenate([signal[method].argmax(axis=0) for method in NAMES])
columns = {
    "paper": [*asdict(Forest()).values(), *asdict(SVM()).values()],
    "ours": levels.to_numpy()[best, range(10)],
    "range of S/N (dB)": np.concatenate([np.ptp(signal[method], axis=0) for method in NAMES]).round(2),
}
report.table("table-4", pd.DataFrame(columns, pd.Index(levels.columns, name="setting")), digits=4)
design = pd.DataFrame(
    taguchi.l25() + 1, pd.RangeIndex(1, 26, name="experiment"), ["OS", "US", "NN", "NV, Cost", "NT, Gamma"]
)
report.table("table-s3", design.assign(**{f"{NAMES[m]} accuracy": folds[m].mean(axis=1) for m in NAMES}))

# %% [markdown]
r"""
```{glue:figure} table-3
:name: ternary-table-3
**Table 3 of the paper.** OS and US are the over- and under-sampling in percent, and NN the neighbours used. The forest has NT
trees, and tries NV features at each split. Cost and Gamma make the SVM stiffer or more flexible.
```

```{glue:figure} table-4
:name: ternary-table-4
**Table 4 of the paper.** The level with the best signal-to-noise ratio (S/N), which is about 20 log₁₀ of the accuracy. A range
of 0.1 dB is one point of accuracy. Levels that lie that close in Fig. S3 are ranked by chance. The `quick` profile's
coarse grid leaves SMOTE far fewer points, so only the `paper` profile's levels compare with the paper's.
```

We go on with the paper's own settings, and ask both classifiers for the test diagram. The forest also gets the questions
of the next figures.
"""

# %%
grid = ternary.grid()
forest = Forest(NT=round(1000 * tree_share))
seen = observations.complete()
questions = [("DPPC", "DOPC", t) for t in (15, 18, 22, 28, 37, 60)] + [("PSM", "POPC", t) for t in (23, 37)]
questions += [("DPPC", "POPC", 22), (high, low, celsius), *zip(seen.high, seen.low, seen.celsius, strict=True)]
questions = list(dict.fromkeys(questions))
asked = [classifiers.inputs(classifiers.features(*question, grid, lipids)) for question in questions]

test_inputs, truth = examples[test]
by_forest, *answers = classifiers.predict(forest, taught, [test_inputs, *asked], seed)
(by_svm,) = classifiers.predict(SVM(), taught, [test_inputs], seed)
drawn = dict(zip(questions, answers, strict=True))

# %% tags=["hide-input", "remove-output"]
test_points = test.labelled()[0]
results = {"forest": by_forest, "SVM": by_svm}
accuracy = {name: np.mean(labels == truth) for name, labels in results.items()}
fig_3 = [(*test.written, "a  Reference", test)] + [
    (*test.written, f"{letter}  {name[0].upper() + name[1:]}: {accuracy[name]:.0%}", (test_points, results[name]))
    for letter, name in zip("bc", results, strict=True)
]
report.figure("fig-3", sheet(fig_3, filled, provenance=True))

blocks = {}
for name, labels in results.items():
    matrix = pd.DataFrame(confusion_matrix(labels, truth, labels=range(8)), PHASES, PHASES)
    scores = {"recall": np.diag(matrix) / matrix.sum(), "precision": np.diag(matrix) / matrix.sum(axis=1)}
    scores["accuracy"] = pd.Series({"Ld": accuracy[name]})
    blocks[name] = pd.concat([matrix, pd.DataFrame(scores).T[list(PHASES)].round(2)])
report.table("table-6", pd.concat(blocks, names=["method", "predicted"]), digits=4)
report.claim("rf-accuracy", accuracy["forest"])
report.claim("svm-accuracy", accuracy["SVM"])


def forest_panel(letter, *question):
    return *question[:2], f"{letter}  {question[2]} °C", (grid, drawn[question])


def gel_share(labels):
    return np.mean(["gel" in PHASES[i] for i in labels])


fig_4 = [forest_panel(letter, "DPPC", "DOPC", t) for letter, t in zip("ab", (15, 37), strict=True)]
fig_4 += [forest_panel(letter, "PSM", "POPC", t) for letter, t in zip("cd", (23, 37), strict=True)]
report.figure("fig-4", sheet(fig_4, filled))
report.claim("cooling-orders", gel_share(drawn["DPPC", "DOPC", 15]) - gel_share(drawn["DPPC", "DOPC", 37]))

dopc = next((r for r in references if r.title.upper() == "DOPC/DPPC/CHOL AT 22 °C"), (grid, drawn["DPPC", "DOPC", 22]))
fig_5 = [("DPPC", "DOPC", "a  22 °C, reference", dopc), forest_panel("b", "DPPC", "POPC", 22)]
report.figure("fig-5", sheet(fig_5, filled))
with_dopc = dopc[1] if isinstance(dopc, tuple) else dopc.labelled()[1]
gain = np.mean(drawn["DPPC", "POPC", 22] == 2) - np.mean(with_dopc == 2)
report.claim("popc-orders", gain)
report.values(**{"popc-gain": f"{100 * gain:.1f}"})

# %% [markdown]
r"""
```{glue:figure} fig-3
:name: ternary-fig-3
:alt: A reference triangle, a similar one from the forest with ragged edges, and a distorted one from the support vector machine.

**Fig. 3 of the paper.** The test diagram, and the share of its points that each classifier gets right. The forest's
three-phase region is no triangle, as the authors also noted.
```

````{dropdown} Table 6: where the errors are
```{glue:figure} table-6
:name: ternary-table-6
**Table 6 of the paper.** Test points by predicted phase (rows) and reference phase (columns). Recall is the share of a true
class that is found, and precision the share of a predicted class that is right.
```
````

The paper goes on to draw diagrams at other temperatures, and for other lipids.

```{glue:figure} fig-4
:name: ternary-fig-4
:alt: Four triangles from the forest, with somewhat larger gel regions in the colder ones.

**Fig. 4 of the paper.** The forest's diagrams for two mixtures, cold and warm. PSM is 16:0 sphingomyelin.
```

```{glue:figure} fig-5
:name: ternary-fig-5
:alt: Two triangles, a known one with DOPC and the forest's with POPC.

**Fig. 5 of the paper.** DOPC has two kinked chains (a). The forest's diagram for POPC, which has one (b).
```

Cooling widens the regions that hold gel, as in the paper. The paper also finds much more pure gel with POPC. On our schematics its
share changes by only {glue:text}`popc-gain` points.

## Beyond the paper

### Physical features cut the error in $T_m$

With so few lipids, what we already know is worth more than a flexible model. $T_m$ is nearly linear in 1/length. Chains
of unequal length pack badly. The first kink costs far more than any further one, and most when it is in mid-chain. We
write such rules as features for a *Gaussian process*: a regression that also says how unsure it is. Both models get the
same five folds, four times over.
"""

# %%
cuts = list(RepeatedKFold(n_splits=5, n_repeats=4, random_state=seed).split(tm))
fold_roles = np.zeros((len(cuts), len(tm)), int)
process, sigma, perceptron = np.zeros((3, 4, len(tm)))
for i, (kept, held) in enumerate(cuts):
    model = melting.MeltingModel().fit(lipids.lipid[kept], tm[kept])
    process[i // 5, held], sigma[i // 5, held] = model.predict(lipids.lipid[held])
    fold_roles[i, held] = 2
    fold_roles[i, rng.choice(kept, round(0.15 * len(tm)), replace=False)] = 1
for i, guess in enumerate(network.train(x, tm, fold_roles, seed=seed)):
    perceptron[i // 5, cuts[i][1]] = guess[cuts[i][1]]

# %% tags=["hide-input", "remove-output"]
squares = np.c_[((perceptron - tm) ** 2).mean(axis=0), ((process - tm) ** 2).mean(axis=0)]  # a row per lipid
fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 3))
axes[0].plot(tm, perceptron[0], "o", color=style.RED)
axes[1].errorbar(tm, process[0], sigma[0], fmt="o", linewidth=0.8)
axes[1].sharey(axes[0])
for ax, title in zip(axes, ("a  The paper's network", "b  Gaussian process"), strict=False):
    ax.axline((0, 0), slope=1, color=style.GRAY, linewidth=0.8)
    ax.set(xlabel="measured (°C)", ylabel="predicted (°C)", title=title)
places = np.arange(4, 15)
isomers = [ternary.melting_temperature(f"18:1({place}Z) PC", lipids) for place in places]
axes[2].errorbar(places, [each.value for each in isomers], [each.error for each in isomers], fmt="o", linewidth=0.8)
axes[2].set(xlabel="place of the double bond", ylabel="predicted (°C)", title="c  Isomers of DOPC")
report.figure("melting-models", fig)
z = np.abs(process - tm) / sigma
report.values(
    **{
        "cv-network": Estimate.jackknife(lambda mean: mean[0] ** 0.5, squares),
        "cv-process": Estimate.jackknife(lambda mean: mean[1] ** 0.5, squares),
        "cv-ratio": Estimate.jackknife(lambda mean: (mean[1] / mean[0]) ** 0.5, squares),
        "within-1": f"{np.mean(z < 1):.0%}",
        "within-2": f"{np.mean(z < 2):.0%}",
    }
)

# %% [markdown]
r"""
```{glue:figure} melting-models
:name: ternary-melting-models
:alt: The network's predictions scatter widely, the Gaussian process's lie near the diagonal, and its error bars grow for unfamiliar isomers.

Each lipid as predicted by models that never saw it (a, b). The data has lone double bonds only near mid-chain, and the
error bars say so (c).
```

The RMSE falls from {glue:text}`cv-network` °C to {glue:text}`cv-process` °C, a ratio of {glue:text}`cv-ratio`. The error
bars are about right: {glue:text}`within-1` of the measurements lie within one, and {glue:text}`within-2` within two, where
68% and 95% should. The features are the same in every fold, but we wrote them knowing this table, so expect more error on
new lipids. The process also needs no validation set, and so trains on more lipids than the network.

### A free energy, and its common tangent

A classifier labels each composition alone, so nothing makes its regions fit together. Nature has a rule: a mixture takes
whatever state has the least free energy $G$, and that may mean splitting in two. If $G$ curves downward somewhere, a
straight line can touch it at two points, and every mixture between them lowers its $G$ by splitting into those two.

Our $G$ has eight fitted constants, and knows a lipid only by its *warmth* $t = (T - T_m)/T$, with $T$ in kelvin. Per molecule, in units of $kT$,

$$
\begin{aligned}
G_\text{gel} &= G_\text{mix} + \sum_i x_i\,(g_0 + \sigma t_i), \\
G_\text{liquid} &= G_\text{mix} + \min_{p_i} \Big[\sum_i x_i \big((\varepsilon + \sigma t_i)\,p_i - s(p_i)\big)
+ J\,\phi\,(1 - c - \phi) - K c\,\phi\Big].
\end{aligned}
$$

Here $x_i$ are the two lipids' fractions, $c$ is cholesterol's, and $\sigma$ is the entropy of melting; $g_0$ makes a pure
lipid melt at $t = 0$. In a liquid a share $p_i$ of each lipid has ordered chains, at the cost $\varepsilon + \sigma t_i$ and
with the mixing entropy $s$, and $\phi = \sum_i x_i p_i$. Ordered and disordered lipids repel ($J$), and cholesterol attracts
ordered ones ($K$). $G_\text{mix}$ is ideal mixing, plus a *repulsion* between cholesterol and melted lipids, a *mismatch*
between unlike lipids, and terms in $c^2$ (*crowding*) and $c^4$ (*packed*). The first two level off beyond a warmth of 1/8.

We fit the constants to the diagrams' boundaries, counting measured points most, with a weak pull towards round starting
values. Two lines are set by us, not by $G$: crystals appear above 0.66 cholesterol, and a single liquid is called Lo if it is
mostly ordered or over one third cholesterol.
"""

# %%
constants = ternary.fit(references, lipids)


def predict(high, low, celsius, constants=constants):
    return ternary.predict_diagram(high, low, celsius, constants, lipids)


diagram = predict("DSPC", "DOPC", 23)
print(diagram.split(high=0.35, low=0.35, chol=0.3).round(2).to_string(index=False))

# %% tags=["hide-input", "remove-output"]
fig = plt.figure(figsize=(style.WIDTH, 3.7), layout="none")
ax, ties = fig.add_axes((0.09, 0.14, 0.38, 0.76)), diagram.tie_lines()
triangle = plots.diagram(
    plots.triangle(fig, (0.5, 0.02, 0.5, 0.98), "DSPC", "DOPC", "b  The whole diagram at 23 °C"), diagram
)
if ties:
    name = "Ld+Lo" if "Ld+Lo" in ties else next(iter(ties))
    ends = ties[name][len(ties[name]) // 3]
    along = np.linspace(-0.15, 1.15, 261)
    line = ends[0] + along[:, None] * (ends[1] - ends[0])
    along, line = along[line.min(axis=1) > 0], line[line.min(axis=1) > 0]
    surface = np.minimum(diagram.mixture.liquid(line), diagram.mixture.gel(line))
    touching = np.interp((0, 1), along, surface)
    tilt = touching[0] + (touching[1] - touching[0] - 0.03) * along  # a slope changes no tangent point
    ax.plot(line[:, 0], surface - tilt, color="k", label="a uniform liquid")
    ax.plot(ends[:, 0], (0, 0.03), "--", color=style.GRAY, label="split in two")
    ax.scatter(ends[:, 0], (0, 0.03), 50, [style.LD, style.LO], edgecolors="k", zorder=3)
    plots.marks(triangle, ends, "w-o", markeredgecolor="k", linewidth=2)
    ax.legend()
ax.set(xlabel="fraction of DSPC", ylabel="G, less a straight line (kT)", title="a  Along the white tie line")

outline = ternary.diagram_data()[2].at("triangle_ld", "binodal", "triangle_lo")
plots.marks(triangle, outline, "ko", markersize=3)
report.figure(
    "common-tangent", fig, alt="A free-energy curve with a common tangent, beside a triangular phase diagram."
)
edge = ties.get("Ld+Lo", np.zeros((1, 2, 3))).reshape(-1, 3)
report.values(outline=f"{np.linalg.norm(outline[:, None] - edge, axis=2).min(axis=1).max():.3f}")
report.table(
    "constants",
    pd.DataFrame([asdict(constants)]).rename(
        columns={"melting": "melting σ", "ordering": "ordering ε", "contact": "contact J", "attraction": "attraction K"}
    ),
)

# %% [markdown]
r"""
```{glue:figure} common-tangent
:name: ternary-common-tangent
:alt: A free-energy curve with a hump above a straight line that touches it twice, and a triangle whose yellow dome follows a row of measured dots.

The common tangent (a) gives one *tie line*, which joins two phases that coexist. A plane under the whole surface gives
them all (b): it touches at one point, at two, or at three, which is why the three-phase
region is a true triangle. We call such a diagram *legal*. Its colours are those of Fig. 1. The
dots are the measured outline, which was in the fit; the furthest is {glue:text}`outline` from the model's.
```

```{glue:figure} constants
:name: ternary-constants
The fitted constants. The last four are those of $G_\text{mix}$.
```

### How much of the forest's score is copying?

The diagrams look alike, so even copying the most similar known one scores well. Three of them are also one mixture at
nearby temperatures, which flatters a score that leaves out one *diagram*. So we leave out one whole *mixture* at a time.
"""

# %%
rows = []
for mixture in dict.fromkeys((r.high, r.low) for r in references):
    held = [r for r in references if (r.high, r.low) == mixture]
    others = [r for r in references if r not in held]
    rest, asked = [examples[r] for r in others], [examples[r][0] for r in held]
    refitted = ternary.fit(others, lipids, afresh=True)
    guessed = {
        "copy the nearest": [classifiers.copy_nearest(rest, inputs) for inputs in asked],
        "forest": classifiers.predict(forest, rest, asked, seed),
        "free energy": [predict(*mixture, r.celsius, refitted).labels(r.labelled()[0]) for r in held],
    }
    right = {k: np.concatenate(v) == np.concatenate([examples[r][1] for r in held]) for k, v in guessed.items()}
    rows.append({"left out": "/".join(held[0].written[::-1])} | {k: 100 * v.mean() for k, v in right.items()})
left_out = pd.DataFrame(rows).set_index("left out")

# %% tags=["hide-input", "remove-output"]
table = left_out.map("{:.0f}".format)
table.loc["mean"] = [str(Estimate.of_mean(left_out[name])) for name in left_out]
report.table("left-out", table)
report.values(
    **{
        "energy-rest": Estimate.of_mean(
            (left_out["free energy"] - left_out["forest"]).drop("DOPC/POPC", errors="ignore")
        ),
        "forest-gain": Estimate.of_mean(left_out["forest"] - left_out["copy the nearest"]),
        "energy-gain": Estimate.of_mean(left_out["free energy"] - left_out["forest"]),
    }
)

temperatures = (15, 18, 28, 37, 60)
panels = [("DPPC", "DOPC", f"Forest, {t} °C", (grid, drawn["DPPC", "DOPC", t])) for t in temperatures]
panels += [("DPPC", "DOPC", f"Free energy, {t} °C", predict("DPPC", "DOPC", t)) for t in temperatures]
report.figure("extrapolation", sheet(panels, filled, across=5))
report.values(
    **{
        "same-37": f"{np.mean(drawn['DPPC', 'DOPC', 37] == drawn['DPPC', 'DOPC', 28]):.0%}",
        "gel-60": f"{gel_share(drawn['DPPC', 'DOPC', 60]):.0%}",
    }
)

sources = " ".join(text for r in references for text in r.points.source)
fitted = {(r.high, r.low) for r in references}
rows = []
for _, o in seen.iterrows():
    question = o.high, o.low, o.celsius
    shared = any(ternary.parse(o.high) == h and (o.x_low == 0 or ternary.parse(o.low) == lo) for h, lo in fitted)
    cited = any(word in o.citation and word in sources for word in ("Davis & Schmidt", "16:3606"))
    misses = [observations.miss(o, grid, labels) for labels in (drawn[question], predict(*question).labels(grid))]
    rows.append(
        {
            "in the landmarks?": "yes" if cited else "perhaps" if shared else "no",
            "mixture": f"{o.high}/{o.low}" if o.x_low else o.high,
            "°C": round(o.celsius),
            "fractions": f"{o.x_high:.2f}, {o.x_low:.2f}, {o.x_chol:.2f}",
            "observed": o.phases if o.kind == "phase_state" else o.kind.replace("_", " "),
        }
        | dict(zip(("forest", "free energy"), np.round(misses, 2), strict=True))
    )
checked = pd.DataFrame(rows).sort_values("in the landmarks?", kind="stable")
report.table("observations", checked.replace(np.inf, "absent"))
independent = checked[checked["in the landmarks?"] == "no"]
report.values(
    **{f"near-{name.split()[-1]}": (checked[name] <= 0.05).sum() for name in ("forest", "free energy")},
    **{f"new-{name.split()[-1]}": (independent[name] <= 0.05).sum() for name in ("forest", "free energy")},
    **{"n-seen": len(checked), "n-new": len(independent)},
)

# %% [markdown]
r"""
```{glue:figure} left-out
:name: ternary-left-out
Percent of points right, on mixtures that the method never saw. The errors are over the mixtures.
```

The forest's lead over copying is {glue:text}`forest-gain` points, and the free energy's over the forest is
{glue:text}`energy-gain`. Without DOPC/POPC, whose diagram is just two level lines, that is {glue:text}`energy-rest`.
So few schematics cannot rank methods finely, and we chose the free energy's form while looking at
all of them. The real difference shows outside the data.

```{glue:figure} extrapolation
:name: ternary-extrapolation
:alt: Two rows of triangles. The forest's stop changing above 28 degrees, while the free energy's lose their two-phase regions as it warms.

The bundled data covers 18 to 28 °C. A tree only compares a temperature with thresholds that it has seen, so beyond them
nothing changes.
```

The authors warn that diagrams far outside their temperatures are unreliable. In fact the forest is constant there: at 37 °C,
{glue:text}`same-37` of its points are as at 28 °C. At 60 °C, well above DPPC's melting point, it still finds gel in {glue:text}`gel-60` of the mixtures.

Last, we hold both against {glue:text}`n-seen` single observations from the literature. The forest matches
{glue:text}`near-forest` of them to within 0.05 in mole fraction, and the free energy {glue:text}`near-energy`. Only
{glue:text}`n-new` cannot have shaped any landmark; they are all of sphingomyelins, and mostly from one study. Of those the forest
matches {glue:text}`new-forest`, and the free energy {glue:text}`new-energy`. The free energy pays for being legal with being stiff: it cannot
bend to one observation as a forest can, and it takes sphingomyelin for a PC. Neither replaces a measurement.

````{dropdown} Each observation
```{glue:figure} observations
:name: ternary-observations
The least change in mole fraction that reaches the observed phase or boundary; "absent" means that the diagram has none.
"Perhaps" marks a mixture whose landmarks were estimated with these observations at hand. The liquidus and solidus bound
Ld + gel; the gel's cholesterol limit and "lo gel upper" bound Lo + gel. The plait point and the miscibility temperature
are on the edge of Ld + Lo. The sources are in `phase_observations.csv`.
```
````

## Your own system

Set `high`, `low`, `celsius` and `composition`. For example:
`lipidlab run ternary -p high DSPC -p low "18:0-22:6 PC" -p celsius 30`.
"""

# %%
mine = predict(high, low, celsius)
phases = mine.split(*composition)
caution = ternary.distance_from_data(high, low, celsius, references, lipids)

# %% tags=["hide-input", "remove-output"]
fig = sheet([(high, low, "Free energy", mine), (high, low, "Forest", (grid, drawn[high, low, celsius]))], filled)
for ax in fig.axes:
    plots.marks(ax, composition, "w*", markersize=11, markeredgecolor="k", zorder=4)
ends = phases[["high", "low", "chol"]].to_numpy()
plots.marks(fig.axes[0], np.r_[ends, ends[:1]], "w-o", markeredgecolor="k")
report.figure("your-diagram", fig)
report.table("your-phases", phases.round(3))
report.values(caution=caution)


def frame(t):
    return sheet([(high, low, "", replace(predict(high, low, t), steps=120))], filled, width=4.8)


warmest = int(np.clip(np.ceil(max(mine.mixture.tm)) + 3, 12, 100))
span = range(warmest - 42, warmest + 1, 3)
report.explorer(
    "The phase diagram at the chosen temperature.", {"Temperature (°C)": [str(t) for t in span]}, map(frame, span)
)

# %% [markdown]
r"""
```{glue:figure} your-diagram
:name: ternary-your-diagram
:alt: The free-energy diagram with tie lines beside the forest's, each with a star at the chosen composition.

Your mixture is the star, and the white dots are its phases.
```

```{glue:figure} your-phases
:name: ternary-your-phases
Each phase's share of the molecules, and its composition.
```

**How far is this from the data?** {glue:text}`caution`

Move the slider to warm your two lipids through the higher melting point.

```{glue} explorer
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

- **Data.** Our melting points come from reviews, papers and vendors' pages, and have one *trans* lipid and no very short
  chains. The diagrams are schematics. NU counts double bonds, as the paper's example does; sphingosine's is left out.
- **The network** is trained in torch, by momentum alone: we leave out conjugate gradients and Levenberg-Marquardt. The
  paper gives no rates, and ours are 0.1 with a momentum of 0.9. Its "95.42% accuracy" is not defined, so we cannot check it.
- **SMOTE** follows R's `DMwR` package, whose settings match the paper's, and runs inside each fold. The paper does not say
  which SVM kernel it used. It ties Gamma to the sigmoid, but we assume the usual Gaussian. The orthogonal array is ours.
- **Slips.** The powers of 2 in Tables 3 and 4 are restored. Fig. 4C is at 23 °C by its caption, and 15 °C by the text; we
  follow the caption.  In the paper's Table 6, the SVM's 47 for
  Ld + gel must be 407 to match its recall.

## Exercises

```{exercise} The lever rule by hand
:label: ternary-lever
A mixture that is 0.30 DSPC splits into Ld with 0.10 DSPC, and Lo with 0.55. What fraction of its molecules is in Lo? That is
your `answer`. If Ld holds 0.12 cholesterol and Lo 0.34, how much does the mixture hold?
```

```{solution-start} ternary-lever
:class: dropdown
```
"""

# %%
in_lo = (0.30 - 0.10) / (0.55 - 0.10)
print(f"cholesterol: {(1 - in_lo) * 0.12 + in_lo * 0.34:.2f}")
report.answer(in_lo, within=0.01)

# %% [markdown]
r"""
The DSPC in the two phases must add up to that in the mixture. So the nearer phase has the larger share, like the heavier
child on a see-saw.

```{solution-end}
```

```{exercise} When do the liquids mix?
:label: ternary-miscibility
Warm DPPC/DOPC/Chol 0.35 : 0.35 : 0.3 from 20 °C in steps of 1 °C, with `predict`. The `answer` is the first temperature with
one phase. NMR finds about 30 °C.
```

```{solution-start} ternary-miscibility
:class: dropdown
```
"""

# %%
mixed = (t for t in range(20, 101) if "+" not in predict("DPPC", "DOPC", t).phase(0.35, 0.35, 0.3))
report.answer(next(mixed, 100), within=1)

# %% [markdown]
r"""
The model mixes several degrees too late. It saw no diagram above 28 °C, and its few constants must serve every mixture at once.

```{solution-end}
```

```{exercise} A score that flatters
:label: ternary-leak
`taught` is a list of `(inputs, labels)`. Pool them, and label a random 20% of the points by
`classifiers.learn(Forest(OS=0, NT=10), [(inputs, labels)], asked)`, trained on the rest; `OS=0` turns SMOTE off. The `answer` is the accuracy, from 0 to 1. Why is it useless?
```

```{solution-start} ternary-leak
:class: dropdown
```
"""

# %%
inputs, labels = map(np.concatenate, zip(*taught, strict=True))
keep = rng.random(len(labels)) < 0.8
guess = classifiers.learn(Forest(OS=0, NT=10), [(inputs[keep], labels[keep])], inputs[~keep], seed)
report.answer(np.mean(guess == labels[~keep]), within=0.02)

# %% [markdown]
r"""
Every test point has training points from its own diagram 0.01 away. The score measures filling in a known diagram, not
drawing a new one. The paper rightly split by diagram.

```{solution-end}
```

```{exercise} An ideal solution
:label: ternary-ideal
If a pure gel meets an ideal liquid, the liquid holds $x = e^{\sigma t}$ of the frozen lipid. Compute that `answer` for DPPC
at 22 °C, with `constants.melting` and $T_m$ = 41.7 °C. Compare it with the model's liquid in DPPC/DOPC 0.6 : 0.4.
```

```{solution-start} ternary-ideal
:class: dropdown
```
"""

# %%
print(f"the model: {predict('DPPC', 'DOPC', 22).split(0.6, 0.4, 0).high[0]:.2f}")
report.answer(np.exp(constants.melting * (22 - 41.7) / (22 + energy.KELVIN)), within=0.01)

# %% [markdown]
r"""
The model's liquid holds less. Its two lipids repel, which pushes DPPC into the gel, and its gel takes up some DOPC, which
makes the gel more stable still.

```{solution-end}
```

## Summary

- On a few dozen lipids, one test score is mostly luck, and physical features beat a network that must find them itself.
- A forest's diagram is close to a blend of those it has seen. It cannot leave their range of temperature.
- A free energy with eight constants gives legal diagrams with tie lines at any temperature. Legal does not mean right: the
  forest is nearer to more of the observations. Both need measured diagrams.

## Supplementary figures
"""

# %% tags=["hide-input", "remove-output"]
report.figure("fig-s1", sheet(known, dotted))
fig = plt.figure(figsize=(5, 4.4), layout="none")
plots.marks(plots.triangle(fig, (0, 0, 1, 1), "high-melting", "low-melting"), grid, "k.", markersize=1)
report.figure("fig-s2", fig)

fig, axes = plt.subplots(2, 5, figsize=(style.WIDTH, 4), sharey="row", sharex=True)
for row, method in zip(axes, NAMES, strict=True):
    count = folds[method].shape[1]
    omitted = np.array(
        [taguchi.signal_to_noise(np.delete(folds[method], i, axis=1).mean(axis=1)) for i in range(count)]
    )
    error = (omitted - omitted.mean(axis=1, keepdims=True)).std(axis=0) * np.sqrt(count - 1)
    for i, (ax, name) in enumerate(zip(row, taguchi.LEVELS[method], strict=True)):
        ax.errorbar(range(1, 6), signal[method][:, i], error[:, i], fmt="o-")
        ax.set(title=name, xticks=range(1, 6))
    row[0].set_ylabel(f"{NAMES[method]} S/N (dB)")
fig.supxlabel("level", fontsize=10)
report.figure("fig-s3", fig)
for name, panels in (("fig-s4", fig_3), ("fig-s5", fig_4), ("fig-s6", fig_5)):
    report.figure(name, sheet(panels, dotted))

# %% [markdown]
r"""
````{dropdown} Tables S1 and S4: melting points
```{glue:figure} table-s1
:name: ternary-table-s1
**Table S1 of the paper, with our data.** The sources are in `melting_temperatures.csv`.
```

```{glue:figure} table-s4
:name: ternary-table-s4
**Table S4 of the paper.** The networks' median $T_m$ (°C) for lipids with two such chains, or one for SM. Values for chains
under 12 carbons are extrapolations.
```
````

````{dropdown} Figs. S1 to S3, and Tables S2 and S3: the training points and the tuning
```{glue:figure} fig-s1
:name: ternary-fig-s1
:alt: The eight schematic diagrams, each drawn as thousands of coloured dots.

**Fig. S1 of the paper.** The schematics as labelled points.
```

```{glue:figure} fig-s2
:name: ternary-fig-s2
:alt: A triangle filled with a regular grid of dots.

**Fig. S2 of the paper.** The 5,151 compositions, 0.01 apart.
```

```{glue:figure} table-s2
:name: ternary-table-s2
**Table S2 of the paper.** Two random rows from each training diagram. Lipid 1 is the low-melting one, TM is its melting point,
and MF its mole fraction.
```

```{glue:figure} table-s3
:name: ternary-table-s3
**Table S3 of the paper.** The 25 experiments' levels, with our cross-validated accuracies.
```

```{glue:figure} fig-s3
:name: ternary-fig-s3
:alt: Ten small plots of signal-to-noise against level, gentle for the forest and steep for the SVM.

**Fig. S3 of the paper.** The bars are the errors of each level against its setting's mean, over the left-out diagrams. This ratio is ruled by the worst experiment at each level, so one bad combination drags down
all five of its levels.
```
````

````{dropdown} Figs. S4 to S6: the predictions as points
```{glue:figure} fig-s4
:name: ternary-fig-s4
:alt: The reference, forest and SVM diagrams as coloured dots.

**Fig. S4 of the paper.** Fig. 3, point by point.
```

```{glue:figure} fig-s5
:name: ternary-fig-s5
:alt: The forest's four diagrams at other temperatures as coloured dots.

**Fig. S5 of the paper.** Fig. 4, point by point.
```

```{glue:figure} fig-s6
:name: ternary-fig-s6
:alt: The diagrams with DOPC and with POPC as coloured dots.

**Fig. S6 of the paper.** Fig. 5, point by point.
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
