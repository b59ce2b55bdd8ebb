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
# Seeing domains: cryo-electron microscopy

Lipid domains are too small for a light microscope. An electron microscope can resolve the two leaflets of a frozen
vesicle's membrane, and the liquid-ordered phase (Lo) is about 6 Å thicker than the liquid-disordered one (Ld). But the
beam destroys the sample, so the dose must be low and the images are mostly noise. Can we still say, for each 5 nm of
membrane, which phase it is in?

Sharma, Doktorova, Waxham and Heberle {cite:p}`sharma2024` simulated such images, for which the truth is known, and
compared ways of classifying them. This chapter rebuilds their study, lowers its error, and ends with a tool for real
micrographs.

**Our bilayers are a stand-in.** The authors' microsecond simulations are not available, so we use a simple model held
to the compositions, areas and thicknesses that they report.

**You will learn** how a microscope turns a vesicle into an image, how to trace a membrane through noise, how classifiers
compare when the noise sets the limit, and what a projection can never show.

**You need** NumPy, the idea of a Fourier transform, and the idea of training and test sets.

**It runs** in about a minute on two cores in the `quick` profile, and in under ten minutes in the `paper`
profile, which has the paper's numbers of vesicles. Lengths are in ångströms (10 Å = 1 nm), and ± is one standard error.
"""

# %% tags=["parameters"]
defocus_um: float = 2.5  # Underfocus of the simulated microscope (µm; 0.5 to 6)
noise: float = 120.0  # Standard deviation of the detector's noise per pixel (a.u.; 0 to 2000)
pixel_size: float = 2.5  # Side of a simulated pixel (Å; 1 to 8)
B: float = 300.0  # Blur of the microscope, as an amplitude decay (Å²; 0 to 3000)
Q: float = 0.075  # Amplitude contrast (0 to 1)
radius_mean: float = 250.0  # Mean radius of the test vesicles (Å; 120 to 1000)
radius_spread: float = 50.0  # Standard deviation of their radii (Å; 1 to 300)
segment_length: float = 50.0  # Length of membrane in each segment (Å; 20 to 200)
training_vesicles: int = 150  # Training vesicles of each pure phase (20 to 10000)
test_vesicles: int = 50  # Test vesicles of each of the 11 compositions (20 to 5000)
ring_vesicles: int = 1500  # Mixed vesicles on which each ring network trains (200 to 50000)
ld_structure: str = ""  # Your all-atom Ld bilayer, in place of the model (path)
lo_structure: str = ""  # Your all-atom Lo bilayer, in place of the model (path)
micrographs: str = ""  # Your micrograph, or a folder of them (path)
micrograph_pixel_size: float = 0.0  # Their pixel size; 0 reads it from the MRC header (Å; 0 to 4)
micrograph_defocus_um: float = 0.0  # Their underfocus; 0 assumes 2 to 3 (µm; 0 to 6)
clustering: bool = False  # Whether to cluster their segments, instead of using the trained network
seed: int = 0  # Seed of all random numbers (0 to 4e9)

# %%
import tempfile
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import mpltern  # noqa: F401  (it adds the ternary projection)
import mrcfile
import numpy as np
import pandas as pd
from scipy import ndimage, stats

from lipidlab import cryoem, lattice, style, ternary
from lipidlab.cryoem import (
    classifiers,
    context,
    contour,
    imaging,
    micrograph,
    patterns,
    plots,
    scattering,
    segments,
    thickness,
    varied,
)
from lipidlab.estimate import Estimate
from lipidlab.report import Report, published

microscope = cryoem.Microscope(defocus_um, pixel_size, noise, B, Q)
profiles = tuple(
    cryoem.profile_from_trajectory(path) if path else phase.profile()
    for path, phase in ((ld_structure, cryoem.LD), (lo_structure, cryoem.LO))
)
for file in micrograph.files(micrographs) if micrographs else []:
    micrograph.read(file, micrograph_pixel_size or None)  # so that a bad file is refused now, not at the end

fractions = np.linspace(0, 1, 11)  # the Lo area of the samples S0 to S10

moved = {
    "the microscope": microscope != cryoem.Microscope(),
    "the sizes": (radius_mean, radius_spread, segment_length) != (250, 50, 50),
    "the bilayers": bool(ld_structure or lo_structure),
}
report = Report("cryoem", changed=[name for name in moved if moved[name]])

# %% [markdown]
r"""
## The samples

A mixture of a high-melting lipid (DSPC), a low-melting one (DOPC) and cholesterol separates into Ld and Lo. All the
mixtures on one *tie line* separate into the same two phases, in different amounts. The paper takes eleven of them, S0 to
S10, in which Lo covers 0, 10, … 100% of the area.
"""

# %% tags=["hide-input", "remove-output"]
ends = pd.DataFrame([vars(cryoem.LD), vars(cryoem.LO)], pd.Index(["Ld", "Lo"], name="phase"))
report.table("table-1", ends.rename(columns={"area": "area per lipid (Å²)", "thickness": "thickness (Å)"}))
names = [f"S{i}" for i in range(11)]
lipids = np.c_[1 - fractions, fractions] / ends.area.to_numpy()  # how many of each phase's lipids, per area
mixtures = pd.DataFrame(
    (lipids / lipids.sum(axis=1, keepdims=True)) @ ends.iloc[:, :3].to_numpy(), columns=ends.columns[:3]
)


def tie_line(ax):
    outline = ternary.diagram_data()[2].regions()["Ld+Lo"]  # DSPC, DOPC and cholesterol
    ax.fill(*outline.T[::-1], color="0.88")
    ax.plot(mixtures.Chol, mixtures.DOPC, mixtures.DSPC, "k", linewidth=1)
    ax.scatter(mixtures.Chol, mixtures.DOPC, mixtures.DSPC, s=30, c=plots.PHASES(fractions), edgecolors="k", zorder=3)
    ax.text(0.32, 0.37, 0.31, "Ld + Lo", ha="center")
    ax.set(tlabel="Chol", llabel="DOPC", rlabel="DSPC")
    ax.tick_params(labelsize=8)
    return ax


fig = plt.figure(figsize=(style.WIDTH, 3.5))
tie_line(fig.add_subplot(121, projection="ternary"))
ax = fig.add_subplot(122)
ax.bar(names, 100 * fractions, color=style.LO, label="Lo")
ax.bar(names, 100 - 100 * fractions, bottom=100 * fractions, color=style.LD, label="Ld")
ax.set(ylabel="area (%)", ylim=(0, 115))
ax.tick_params(axis="x", labelsize=8)
ax.legend(ncols=2, loc="upper center")
report.figure("fig-1", fig)

# %% [markdown]
r"""
```{glue:figure} fig-1
:name: cryoem-fig-1
:alt: A triangular composition diagram with eleven points on a line, and bars of their Lo and Ld areas.

**Fig. 1 of the paper.** The eleven samples on their tie line (in mole fractions), and their shares of each phase.
```

```{glue:figure} table-1
:name: cryoem-table-1
**Table 1 of the paper**, which is an input here. Lo packs more tightly, and is thicker.
```

## From a bilayer to an image

An electron passing through matter has its wave shifted in proportion to the electric potential $\Phi$ on its way. At the
depth $w$ in a bilayer, each element contributes its number density $\rho_i$ times a constant $V_i$, and the lipids'
dipoles add $\Phi_d$. The shift per ångström of path is the *scattering profile*

$$
g(w) = \sigma_e \Big[\sum_i V_i\,\rho_i(w) + \Phi_d(w)\Big].
$$

The constant $\sigma_e$ turns potential into a shift of the wave, and only the difference from ice matters.
We bend this profile into a sphere with one Lo cap, turn it at random, and add up
the shift along each ray. The lens then filters that projection: it multiplies each spatial frequency $s$ by the
*contrast transfer function*

$$
c(s) = (\sin\chi - Q\cos\chi)\,e^{-Bs^2}, \qquad \chi = -\pi\lambda\,\Delta Z\,s^2,
$$

where $\lambda$ is the electron's wavelength and $\Delta Z$ the deliberate defocus, without which there is almost no
contrast. $Q$ is the small share of contrast that comes from electrons being lost, and $B$ sets the blur. Last, the
detector adds noise.
"""


# %%
def simulate(radius, lo_fraction, key, **options):
    options = {"microscope": microscope, "profiles": profiles} | options
    return cryoem.simulate(radius, lo_fraction, seed=(seed, key), **options)


gallery = [simulate(radius_mean, fraction, i) for i, fraction in enumerate(fractions)]
example = gallery[5]

# %% tags=["hide-input", "remove-output"]
fig, axes = plt.subplots(2, 3, figsize=(style.WIDTH, 5.2))
for profile, name, colour in zip(profiles, ("Ld", "Lo"), (style.LD, style.LO), strict=True):
    axes[0, 0].plot(scattering.W, 1e3 * profile.shift, color=colour, label=name)
axes[0, 0].set(xlabel="depth w (Å)", ylabel="g less that of ice (mrad/Å)", title="a  Scattering profiles")
axes[0, 0].legend(loc="lower center", ncols=2, columnspacing=0.8, handlelength=1)
rough = simulate(radius_mean, 0.5, 5, microscope=replace(microscope, structural_noise=1))
stages = {
    "b  Projection": example.phase,
    "c  Through the lens": example.clean,
    "d  With detector noise": example.pixels,
}
stages |= {"e  As c, with structural noise": rough.clean, "f  With both noises": rough.pixels}
for ax, (title, pixels) in zip(axes.flat[1:], stages.items(), strict=True):
    ax.imshow(
        pixels,
        cmap="gray",
        vmin=np.percentile(pixels, 1),
        vmax=np.percentile(pixels, 99.5),
        interpolation="antialiased",
    )
    ax.set(xticks=[], yticks=[], frame_on=False, title=title)
report.figure(
    "fig-s4", fig, alt="A simulated vesicle, seen as a ring: first sharp, then blurred, then buried in noise."
)

defoci, noises = (0.5, 1, 1.5, 2.5, 4, 6), (0, 30, 60, 120, 240)
views = [simulate(250, 0.5, 5, microscope=cryoem.Microscope(d, noise=n)).pixels for d in defoci for n in noises]
sliders = {"Defocus (µm)": list(map(str, defoci)), "Noise": list(map(str, noises))}
report.explorer(
    "A half-ordered vesicle at the chosen defocus and noise.",
    sliders,
    [0.5 + (v - v.mean()) / (7 * v.std()) for v in views],
)


def pairs(images, titles):
    fig, axes = plt.subplots(4, 6, figsize=(style.WIDTH, 6.4))
    for i, (image, title) in enumerate(zip(images, titles, strict=True)):
        plots.vesicle(axes[2 * (i // 6), i % 6], image, noisy=False, title=title)
        plots.vesicle(axes[2 * (i // 6) + 1, i % 6], image)
    for ax in axes.flat:
        ax.axis("off")
    fig.colorbar(plots.SCALE, ax=axes, label=plots.LABEL, location="bottom", shrink=0.45, aspect=30, pad=0.02)
    return fig


report.figure("fig-2", pairs(gallery, names))
settings = {
    "energy (keV)": (300, 300),
    "wavelength (pm)": (100 * imaging.WAVELENGTH, 1.97),
    "defocus (µm)": (defocus_um, 2.5),
    "Q": (Q, 0.075),
    "B (Å²)": (B, 300),
    "m": (imaging.scale_factor(), 400),
    "pixel (Å)": (pixel_size, 2.5),
    "noise (a.u.)": (noise, 120),
}
report.table("table-2", pd.DataFrame(settings, ["ours", "paper"]).T.rename_axis("parameter"))

# %% [markdown]
r"""
```{glue:figure} fig-s4
:name: cryoem-fig-s4
:alt: Two scattering profiles, and a vesicle after projection, after the lens and after adding noise.

**Fig. S4 of the paper.** The steps to an image. A ray that grazes the vesicle runs a long way inside the membrane, so
the rim stands out (b). The lens makes the leaflets dark and adds a bright fringe (c). *Structural* noise, from the ice
itself, passes through the lens too (e); it is left out except in Table S1.
```

```{glue:figure} fig-2
:name: cryoem-fig-2
:alt: Eleven vesicles, each without noise inside a green and pink ring, and with noise below.

**Fig. 2 of the paper.** One vesicle of each sample, before and after noise; bars are 20 nm. The ring is the truth that
we want back: the *ordered character*, the share of the signal there that comes from Lo.
```

```{glue:figure} table-2
:name: cryoem-table-2
**Table 2 of the paper.** The factor $m$ turns radians into gray levels. Like the paper we set it to match the contrast of
real images; its value differs by about a factor of two, which may be a convention.
```

Try the microscope yourself, on a vesicle that is half Lo. Which defocus shows the two leaflets best? The paper's noise is 120.

```{glue} explorer
```

## From an image to segments

We find the bright line between the leaflets in the noisy image, cut it into segments, and average the pixels of a box
20 nm deep across each one. That leaves an *intensity profile* of 201 numbers per segment.
"""

# %%
outline = contour.trace_single(example.pixels, pixel_size)
middles, example_profiles = contour.profiles(example.pixels, pixel_size, outline, segment_length)

# %% [markdown]
r"""
The training set holds pure Ld and pure Lo vesicles of all sizes. The test sets are S0 to S10, with sizes like those of
vesicles pushed through a filter. No vesicle is in both, and errors are counted over vesicles, not segments.
"""

# %%
rng = np.random.default_rng(seed)
size_range = (0.4 * radius_mean + 60 * (radius_mean < 150), 1.6 * radius_mean)
training_radii = rng.uniform(*size_range, 2 * training_vesicles)


def training_set(microscope=microscope, **options):
    pure = np.repeat([0, 1], training_vesicles)
    return cryoem.dataset(training_radii, pure, microscope, segment_length, (seed, 20), profiles=profiles, **options)


def test_set(i, microscope=microscope, **options):
    radii = cryoem.schulz_radii(test_vesicles, radius_mean, radius_spread, (seed, 21, i))
    return cryoem.dataset(radii, fractions[i], microscope, segment_length, (seed, 22, i), profiles=profiles, **options)


training, tests = training_set(), [test_set(i) for i in range(11)]
pooled = cryoem.Segments.join(tests)


def by_sample(values):
    """Split one value per pooled segment among S0 to S10."""
    return np.split(values, np.cumsum([len(test.radius) for test in tests])[:-1])


# %% tags=["hide-input", "remove-output"]
def noise_free(radius, lo_fraction):
    image = simulate(radius, lo_fraction, 0, microscope=replace(microscope, noise=0))
    return cryoem.measure(image, segment_length, segments.true_contour(image)).profiles.mean(axis=0)


COLOURS, DEPTH = (style.LD, style.LO), "depth w, outwards (Å)"
ideal = [noise_free(radius_mean, fraction) for fraction in (0, 1)]
ideal_thickness = thickness.thickness(np.array(ideal))
fig, axes = plt.subplots(2, 2, figsize=(style.WIDTH, 6.6), height_ratios=(1, 1.25))
plots.vesicle(axes[0, 0], example).set_title("a  A contour and one box", loc="left")
axes[0, 0].plot(*((middles - example.centre) * pixel_size).T, "o", color=style.YELLOW, markersize=2.5)
middle, normal = (part[len(middles) // 8] for part in outline.segments(segment_length))
corners = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)]) @ [100 * normal, segment_length / 2 * normal[::-1] * (1, -1)]
axes[0, 0].fill(*(corners + middle - example.centre * pixel_size).T, fill=False, edgecolor=style.YELLOW, linewidth=1.5)
for name, profile, d_tt, test, colour, ax in zip(
    ("Ld", "Lo"), ideal, ideal_thickness, tests[::10], COLOURS, axes[1], strict=True
):
    axes[0, 1].plot(contour.DEPTHS, profile, color=colour, label=f"{name}: $D_{{TT}}$ = {d_tt:.1f} Å")
    step = 4.5 * test.profiles.std()
    ax.plot(contour.DEPTHS, profile + 5 * step, color="k")
    ax.plot(
        contour.DEPTHS,
        (test.profiles[rng.integers(len(test.radius), size=4)] + step * np.c_[[4, 3, 2, 1]]).T,
        color=colour,
        linewidth=0.7,
    )
    mean, spread = test.profiles.mean(axis=0), test.profiles.std(axis=0)
    ax.plot(contour.DEPTHS, mean, color=colour)
    ax.fill_between(contour.DEPTHS, mean - spread, mean + spread, color=colour, alpha=0.25)
    ax.set(xlabel=DEPTH, title=f"{'cd'[name == 'Lo']}  {name}")
    ax.set_yticks(step * np.array([0, 2.5, 5]), ["mean", "four\nsegments", "no noise"] if name == "Ld" else [""] * 3)
axes[0, 1].set(xlabel=DEPTH, ylabel="intensity (a.u.)", title="b  Without noise")
axes[0, 1].legend(loc="upper left")
report.figure("fig-3", fig)

misses = []
for i in range(30):
    image = simulate(radius_mean, 0.5, 100 + i)
    truth = segments.true_contour(image)
    misses.append(abs(contour.trace_single(image.pixels, pixel_size).outline() - complex(*truth.centre)) - truth.radius)
report.values(contour_error=f"{np.concatenate(misses).std():.1f}", n_segments=f"{len(pooled.radius):,}")
stand_in = "Our bilayers are a model, which is not stretched to match."
for name, value in zip(("ld", "lo"), ideal_thickness, strict=True):
    report.claim(f"thickness-{name}", value, stand_in)
report.claim("contrast", np.mean(np.ptp(ideal, axis=1)))

# %% [markdown]
r"""
```{glue:figure} fig-3
:name: cryoem-fig-3
:alt: A noisy vesicle with its traced contour; two smooth profiles with two troughs each; very noisy single profiles.

**Fig. 3 of the paper.** Lo's troughs are further apart and deeper (b). Their distance is the thickness $D_{TT}$. In one
segment (c, d, drawn with offsets) noise all but hides the difference; the band is ±1 standard deviation.
```

The contour is within {glue:text}`contour_error` Å (root mean square) of the true line, for a vesicle of the mean size.

## Three ways to classify

**By thickness.** Measure $D_{TT}$ in each segment, find the mix of the two pure distributions that fits the sample, and
call that share of the thickest segments Lo. **By clustering.** Split all {glue:text}`n_segments` test profiles into two
groups of similar ones, with no training. **By supervised learning.** Train five standard classifiers, such as
logistic regression (LR), on the pure vesicles. Each gives a probability of Lo, to compare with the ordered character.
 A larger vesicle has
more contrast, so we either give the model the radius (*size training*) or scale the profiles (*size normalisation*).
"""

# %%
d_tt = by_sample(thickness.thickness(pooled.profiles))
shares = [thickness.lo_share(values, ld=d_tt[0], lo=d_tt[10]) for values in d_tt]
calls = {("thickness", ""): np.concatenate([thickness.by_cutoff(*pair) for pair in zip(d_tt, shares, strict=True)])}

for method in ("k-means", "k-medoids"):
    calls[method, ""] = classifiers.cluster(pooled.profiles, method, seed=seed)

ST, SN = classifiers.SIZE_CORRECTIONS  # size training, size normalisation
for correction in (ST, SN):
    for method, p_lo in classifiers.supervised(training, pooled, correction, seed).items():
        calls[method, correction] = p_lo

calls = {key: by_sample(values) for key, values in calls.items()}
accuracy = {key: [test.accuracy(p) for test, p in zip(tests, calls[key], strict=True)] for key in calls}


# %% tags=["hide-input", "remove-output"]
def curve(ax, x, estimates, **options):
    return ax.errorbar(
        x, [e.value for e in estimates], [e.error for e in estimates], **{"fmt": "o-", "markersize": 3} | options
    )


fig, axes = plt.subplots(2, 2, figsize=(style.WIDTH, 5.4), sharex=True, sharey="row")
for column, correction in enumerate((ST, SN)):
    for method, label in classifiers.METHODS.items():
        curve(axes[0, column], 100 * fractions, accuracy[method, correction], label=f"{label} ({method})")
        curve(
            axes[1, column],
            100 * fractions,
            [t.mean(abs(t.character - p)) for t, p in zip(tests, calls[method, correction], strict=True)],
        )
    axes[0, column].set_title(f"{'ab'[column]}  With {correction}")
    axes[1, column].set(xlabel="Lo area (%)", title="cd"[column])
axes[0, 0].set_ylabel("accuracy (%)")
axes[1, 0].set_ylabel("mean error in ordered character")
fig.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
report.figure("fig-4", fig)

area = {key: [test.mean(100.0 * (p >= 0.5)) for test, p in zip(tests, calls[key], strict=True)] for key in calls}
papers = published("sharma2024_tables").fillna("").set_index(["table", "method", "correction", "sample"]).percent


def beside_paper(number, results):
    columns = {
        f"{method} {({ST: '', SN: 'n'}).get(correction, '')}".strip(): [
            f"{e.value:.1f} ± {e.error:.1f} ({papers[number, method, correction, name]})"
            for e, name in zip(estimates, names, strict=True)
        ]
        for (method, correction), estimates in results.items()
        if number == 4 or correction != SN
    }
    return pd.DataFrame(columns, pd.Index(names, name="sample"))


report.table("table-3", beside_paper(3, area))
report.table("table-4", beside_paper(4, accuracy))
components = (1, 2, 3, 5, 10, 20, 50)
reduced = {
    (method, k): [
        t.accuracy(p)
        for t, p in zip(tests, by_sample(classifiers.cluster(pooled.profiles, method, k, seed)), strict=True)
    ]
    for method in ("k-means", "k-medoids")
    for k in components
}
easier = "Our model's phases lie further apart than the paper's, and our classifiers see denoised profiles."
report.claim(
    "thickness-gap",
    Estimate(d_tt[10].mean() - d_tt[0].mean(), np.hypot(tests[10].mean(d_tt[10]).error, tests[0].mean(d_tt[0]).error)),
    stand_in,
)
report.claim(
    "s5-thickness",
    accuracy["thickness", ""][5],
    "It depends on how far out troughs are sought, which the paper does not say.",
)
report.claim("s5-kmeans", accuracy["k-means", ""][5], "Our model's phases lie further apart than the paper's.")
report.claim(
    "s5-kmedoids",
    accuracy["k-medoids", ""][5],
    f"A medoid is one noisy profile. On two principal components it scores {reduced['k-medoids', 2][5]}; the paper's software may have reduced the profiles too.",
)
for method in classifiers.METHODS:
    report.claim(f"s5-{method.lower()}", accuracy[method, ST][5], easier)
report.claim("s0-lr", accuracy["LR", ST][0], "Contour errors in the smallest vesicles.")
report.claim("above-90", min(accuracy["LR", ST], key=float), "Few test vesicles.")
worst = max(range(11), key=lambda i: abs(area["k-means", ""][i].value - 100 * fractions[i]))
report.claim(
    "area-error",
    Estimate(abs(area["k-means", ""][worst].value - 100 * fractions[worst]), area["k-means", ""][worst].error),
    "The largest of eleven errors is inflated by the luck of the vesicles' orientations.",
)
report.claim(
    "two-components", min(reduced["k-means", 2], key=float), "The lowest of eleven scores is lowered by sampling noise."
)
exact = test_set(5, true_contours=True)
report.values(
    s5_thickness=accuracy["thickness", ""][5],
    s5_kmeans=accuracy["k-means", ""][5],
    s5_kmedoids=accuracy["k-medoids", ""][5],
    s5_kmedoids_reduced=reduced["k-medoids", 2][5],
    s5_lr=accuracy["LR", ST][5],
    s5_exact=exact.accuracy(classifiers.Classifier().fit(training_set(true_contours=True)).predict(exact)),
)

# %% [markdown]
r"""
```{glue:figure} fig-4
:name: cryoem-fig-4
:alt: Accuracy dips and error peaks in the middle of the tie line, much the same for five methods.

**Fig. 4 of the paper.** All five methods do worst in the middle, where there is most domain boundary, and differ little.
```

On S5, thickness alone is right for {glue:text}`s5_thickness`% of the segments. Clustering by k-means reaches
{glue:text}`s5_kmeans`%, because it also uses the depth of the troughs, and logistic regression {glue:text}`s5_lr`%. With
the true contours in place of the traced ones, logistic regression would score {glue:text}`s5_exact`%: tracing costs little.

Most of our scores are a little above the paper's, and our decision tree, which sees denoised profiles, does not lag as
theirs does. One result is much worse. The k-medoids method stands for each cluster by one of its members, and a single
profile is mostly noise, so it scores only {glue:text}`s5_kmedoids`%. Keep just the two *principal components*, the shapes in
which profiles vary most, and it scores {glue:text}`s5_kmedoids_reduced`%.

````{dropdown} Tables 3 and 4: every method on every sample
```{glue:figure} table-3
:name: cryoem-table-3
**Table 3 of the paper.** The percentage of segments called Lo, with the paper's in brackets. Sample S*n* is 10*n*% Lo.
```

```{glue:figure} table-4
:name: cryoem-table-4
**Table 4 of the paper.** Accuracy in percent, with the paper's in brackets. An "n" marks size normalisation; the other
supervised methods use size training.
```
````

## Where the errors are
"""

# %% tags=["hide-input", "remove-output"]
fig, axes = plt.subplots(2, 3, figsize=(style.WIDTH, 5.6))
for ax, i in zip(axes.flat, (0, 2, 4, 6, 8, 10), strict=True):
    first = tests[i].vesicle == 0
    plots.rings(
        ax, np.array([tests[i].character[first], *(calls[m, ST][i][first] for m in classifiers.METHODS)]), names[i]
    )
fig.colorbar(plots.SCALE, ax=axes, label=plots.LABEL, location="bottom", shrink=0.45, aspect=30, pad=0.02)
report.figure("fig-5", fig)

tilts = np.radians([90, 70, 50, 30, 15, 0])
turned = [
    simulate(radius_mean, fraction, 30 + i, pattern=patterns.cap(fraction, np.array([np.sin(tilt), 0, np.cos(tilt)])))
    for fraction in (0.5, 0.2)
    for i, tilt in enumerate(tilts)
]
report.figure("fig-6", pairs(turned, [f"{name}, {np.degrees(tilt):.0f}°" for name in ("S5", "S2") for tilt in tilts]))


def matrix(test, values):
    """One row per vesicle, from the smallest down, with the middle of its Lo domain in the middle."""
    rows = np.full((len(test.counts), test.counts.max()), np.nan)
    for row, v in zip(rows, np.argsort(test.per_vesicle(test.radius)), strict=True):
        own, n = test.vesicle == v, test.counts[v]
        peak = np.angle(test.character[own] @ np.exp(2j * np.pi * np.arange(n) / n)) * n / (2 * np.pi)
        row[(len(row) - n) // 2 :][:n] = np.roll(values[own], n // 2 - round(peak))
    return rows


fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 4.2), sharey=True)
truth, guess = matrix(tests[4], tests[4].character), matrix(tests[4], calls["GBT", ST][4])
for ax, rows, title in zip(
    axes, (guess, truth, truth - guess), ("a  Boosted trees", "b  Truth", "c  Truth less prediction"), strict=True
):
    drawn = ax.imshow(
        rows,
        aspect="auto",
        vmax=1,
        **({"cmap": "RdBu", "vmin": -1} if ax is axes[2] else {"cmap": plots.PHASES, "vmin": 0}),
    )
    ax.set(xlabel="segment", title=title, facecolor="0.35")
axes[0].set_ylabel("vesicle, from the smallest down")
fig.colorbar(plots.SCALE, ax=axes[:2], label=plots.LABEL, location="bottom", shrink=0.6)
fig.colorbar(drawn, ax=axes[2], label="residual", location="bottom", aspect=14)
report.figure("fig-7", fig)
wrong, blended = (calls["LR", ST][5] >= 0.5) != tests[5].is_lo, abs(tests[5].character - 0.5) < 0.4
report.values(blended=f"{blended.mean():.0%}", blended_errors=f"{blended[wrong].mean() if wrong.any() else 0:.0%}")

# %% [markdown]
r"""
```{glue:figure} fig-5
:name: cryoem-fig-5
:alt: Six vesicles drawn as concentric green and pink rings, which mostly agree with the innermost.

**Fig. 5 of the paper.** The first vesicle of six samples. The inner ring is the truth; then, outwards, come the decision
tree, boosted trees, random forest, logistic regression and nearest neighbours. They tend to err in the same places.
```

```{glue:figure} fig-6
:name: cryoem-fig-6
:alt: Two vesicles at six tilts. As the Lo cap turns towards the beam, the boundary blurs or the cap vanishes from the rim.

**Fig. 6 of the paper.** The angle is between the Lo cap and the beam; bars are 20 nm. An image shows only the rim. At
small angles S5's boundary runs along it and blends the phases, and S2's cap is missed altogether.
```

```{glue:figure} fig-7
:name: cryoem-fig-7
:alt: Three matrices, one row per vesicle. Residuals gather at the edges of the central pink band.

**Fig. 7 of the paper.** Every vesicle of S4, unrolled. The classifier has only seen pure phases, so it is too sure of
itself at the boundaries, where the residuals gather.
```

In S5, {glue:text}`blended` of the segments are blends, with an ordered character between 0.1 and 0.9. They hold
{glue:text}`blended_errors` of logistic regression's errors.

## What the labels are good for

With a label on each segment we can average each phase's profile separately, and measure domains. One wrong segment cuts
a domain in two, so first we give any segment that differs from both its neighbours their label.
"""

# %%
raw = [p >= 0.5 for p in calls["LR", ST]]
corrected = [test.without_isolated(is_lo) for test, is_lo in zip(tests, raw, strict=True)]
domains = {
    name: [test.domains(is_lo) for test, is_lo in zip(tests, labels, strict=True)]
    for name, labels in {"raw": raw, "corrected": corrected, "truth": [test.is_lo for test in tests]}.items()
}


# %% tags=["hide-input", "remove-output"]
def trough_distance(profile):
    return thickness.model_free(ndimage.gaussian_filter1d(profile, 2))[0]


fig, (left, right) = plt.subplots(1, 2, figsize=(style.WIDTH, 3.3))
for phase, colour, name in zip((0, 1), COLOURS, ("Ld", "Lo"), strict=True):
    measured = []
    for test, p in zip(tests[1:10], calls["GBT", ST][1:10], strict=True):
        chosen = (p >= 0.5) == phase
        left.plot(contour.DEPTHS, test.profiles[chosen].mean(axis=0), color=colour, linewidth=0.7, alpha=0.7)
        groups = [test.profiles[chosen & (test.vesicle % 10 == g)].sum(axis=0) for g in range(10)]
        measured.append(Estimate.jackknife(trough_distance, groups))
    pure = tests[10 * phase].profiles.mean(axis=0)
    left.plot(contour.DEPTHS, pure, "k", linewidth=1)
    curve(right, 100 * fractions[1:10], measured, color=colour, label=name)
    right.axhline(trough_distance(pure), color=colour, linestyle="--", linewidth=1)
left.set(xlabel=DEPTH, ylabel="intensity (a.u.)", title="a  Mean profiles")
right.set(xlabel="Lo area (%)", ylabel="$D_{TT}$ (Å)", title="b  Their thickness")
right.legend(loc="center")
report.figure("fig-8", fig)


def by_size(ax, table, column, scale=1.0, **options):
    """Means with 95% intervals, in bins that hold equal numbers of vesicles."""
    groups = table.groupby(pd.qcut(table.radius, 3 if test_vesicles < 200 else 6, duplicates="drop"))
    stat = groups[column].agg(["mean", "sem", "count"])
    interval = stat["sem"] * stats.t.ppf(0.975, stat["count"] - 1)
    ax.errorbar(
        groups.radius.mean() / 5, scale * stat["mean"], scale * interval, **{"fmt": "o-", "markersize": 3} | options
    )


def nine(draw, ylabel):
    fig, axes = plt.subplots(3, 3, figsize=(style.WIDTH, 5.4), sharex=True, sharey=True)
    for i, ax in enumerate(axes.flat, 1):
        draw(ax, i)
        ax.text(0.03, 0.92, names[i], transform=ax.transAxes)
    fig.supxlabel("vesicle diameter (nm)", fontsize=10)
    fig.supylabel(ylabel, fontsize=10)
    return fig


def areas(ax, i):
    table = domains["raw"][i].eval("ld_fraction = 1 - lo_fraction")
    for column, colour, level in (("ld_fraction", style.LD, 1 - fractions[i]), ("lo_fraction", style.LO, fractions[i])):
        by_size(ax, table, column, color=colour)
        ax.axhline(level, color=colour, linestyle="--", linewidth=0.8)
    ax.set_ylim(0, 1.15)


def lengths(ax, i):
    for column, colour in zip(("ld_length", "lo_length"), COLOURS, strict=True):
        by_size(ax, domains["corrected"][i], column, 0.1, color=colour)
        by_size(ax, domains["truth"][i], column, 0.1, color=colour, fmt="--", elinewidth=0, linewidth=0.8)
    ax.set_ylim(0, 0.9 * radius_mean)


report.figure("fig-9", nine(areas, "apparent area fraction"))
report.figure("fig-10", nine(lengths, "domain length along the rim (nm)"))
counted = {name: Estimate.of_mean(tables[5].domains) for name, tables in domains.items()}
report.values(domains_raw=counted["raw"], domains_corrected=counted["corrected"])
report.claim("domains", counted["corrected"], "Pairs of wrong segments survive the correction.")

# %% [markdown]
r"""
```{glue:figure} fig-8
:name: cryoem-fig-8
:alt: Mean profiles of the two phases in nine mixtures, and their thickness against Lo area.

**Fig. 8 of the paper.** Profiles averaged by the phase that boosted trees assign, with the pure samples in black (a) and
dashed (b). Both thicknesses are recovered, though blends and mistakes pull the rarer phase towards the commoner.
```

```{glue:figure} fig-9
:name: cryoem-fig-9
:alt: Nine panels in which the Ld and Lo fractions stay near their dashed true values at all sizes.

**Fig. 9 of the paper.** Fractions of Ld (green) and Lo (pink) by vesicle size, with 95% intervals; the truth is dashed. All
sizes were given the same composition, and the method invents no trend.
```

```{glue:figure} fig-10
:name: cryoem-fig-10
:alt: Nine panels in which domain length grows with vesicle size, close to the dashed truth.

**Fig. 10 of the paper.** Lengths of Ld (green) and Lo (pink) domains after the correction, with 95% intervals. They lie close to the truth
(dashed); the errors that remain can still cut a domain in two.
```

An S5 vesicle has two domains. We count {glue:text}`domains_raw` before the correction and {glue:text}`domains_corrected` after.

## Beyond the paper

### Towards half the error

The paper's classifiers judge each segment alone, and have never seen a boundary. Both can be mended. A *ring network*
is a convolutional network that wraps round the vesicle, so each segment hears from its neighbours. We train it on mixed
vesicles to give the ordered character itself. Two cheaper ways to use neighbours are the correction above, and a
*hidden Markov model*, which weighs each segment's evidence against a price for every change of phase.
"""

# %%
mixed_rng = np.random.default_rng((seed, 40))
mixed_radii, mixed_fractions = mixed_rng.uniform(*size_range, ring_vesicles), mixed_rng.uniform(0, 1, ring_vesicles)
mixed = cryoem.dataset(mixed_radii, mixed_fractions, microscope, segment_length, (seed, 41), profiles=profiles)
ring = context.train_ring(mixed, seed=seed)

s5 = tests[5]
regressions = [calls["LR", ST][5], calls["LR", SN][5], classifiers.Classifier("LR", SN).fit(mixed).predict(s5)]
baseline = max(regressions, key=lambda p: s5.accuracy(p).value)  # the best of three, chosen in its favour on the test
rivals = {
    "logistic regression": baseline,
    "…with no isolated segments": s5.without_isolated(baseline >= 0.5) * 1.0,
    "…with a Markov model": context.hidden_markov(s5, baseline),
    "ring network": ring.predict(s5),
}
del mixed  # it is large

# %% tags=["hide-input", "remove-output"]
measures = {
    "segments wrong (%)": {name: 100.0 * ((p >= 0.5) != s5.is_lo) for name, p in rivals.items()},
    "mean error in ordered character": {name: abs(p - s5.character) for name, p in rivals.items()},
}
measures["mean error in ordered character"]["logistic regression"] = min(
    (abs(p - s5.character) for p in regressions), key=np.mean
)
fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 2.3), sharey=True)
ratios, summary = [], {}
for ax, (label, errors) in zip(axes, measures.items(), strict=True):
    summary[label] = {name: s5.mean(values) for name, values in errors.items()}
    means = summary[label].values()
    ax.barh(list(errors), [e.value for e in means], xerr=[e.error for e in means], color=["0.7"] * 3 + [style.BLUE])
    ax.axvline(errors["logistic regression"].mean() / 2, color="k", linestyle="--", linewidth=1)
    ax.set_xlabel(label)
    totals = s5.per_vesicle(np.c_[errors["ring network"], errors["logistic regression"]]) * s5.counts[:, None]
    ratios.append(Estimate.jackknife(lambda pair: pair[0] / max(pair[1], 1e-9), totals))
axes[0].invert_yaxis()
report.figure("ring-network", fig)
report.table("ring-errors", pd.DataFrame(summary).map(str).rename_axis("method"))
report.values(error_ratio=ratios[0], character_ratio=ratios[1], n_mixed=f"{ring_vesicles:,}")

# %% [markdown]
r"""
```{glue:figure} ring-network
:name: cryoem-ring-network
:alt: Bars of two kinds of error for four methods, shorter for the three that use neighbours.

Errors on the same segments of S5, with traced contours. The dashed line is half of logistic regression's.
```

Trained on {glue:text}`n_mixed` vesicles, the ring network makes {glue:text}`error_ratio` times as many errors as our best
logistic regression, and its error in ordered character is {glue:text}`character_ratio` times as large. The cheap methods
remove the stray errors too, but only the network is trained to say "half and half" at a boundary. It needs many vesicles
to pull ahead of them, more than the `quick` profile gives it.

### A network for real images

That network knows that every vesicle has two domains, and what the gray levels mean. A real image promises neither. So
we train it again on vesicles that vary: in pattern, defocus, blur, noise, thickness and contour error. Each vesicle's
profiles are divided by its own signal, so brightness and gain cannot matter. Logistic regression gets the same
training and the same scaling. We then fix one condition at a time, and let the others vary.
"""

# %%
conditions = varied.Conditions()
general = varied.phase_model(conditions, ring_vesicles, seed, profiles).network
plain = classifiers.Classifier().fit(
    context.normalised(varied.varied(conditions, ring_vesicles, (seed, 100), profiles))
)

scans = {
    "domain_width": (25, 50, 100, 200),
    "defocus_um": (2.0, 2.5, 3.0),
    "noise": (60, 120, 240),
    "contour_error": (0, 2, 4),
}
scores, likeness = {}, {}
for name, values in scans.items():
    for i, value in enumerate(values):
        fixed = replace(
            conditions, **{name: (value, value)}, **({"one_cap": 0, "pure": 0} if name == "domain_width" else {})
        )
        test = varied.varied(fixed, test_vesicles // 2 + 25, (seed, 50, i), profiles)
        p_lo = general.predict(test)
        scores[name, value] = test.accuracy(p_lo), test.accuracy(plain.predict(context.normalised(test)))
        ups_and_downs = [x - test.per_vesicle(x)[test.vesicle] for x in (p_lo, test.character)]
        likeness[name, value] = np.corrcoef(ups_and_downs)[0, 1]

# %% tags=["hide-input", "remove-output"]
fig, axes = plt.subplots(1, 4, figsize=(style.WIDTH, 2.9), sharey=True)
for ax, (name, values), label in zip(
    axes, scans.items(), ("domain width (Å)", "defocus (µm)", "noise (a.u.)", "contour error (Å)"), strict=True
):
    for k, (method, colour) in enumerate((("ring network", style.BLUE), ("logistic regression", style.GRAY))):
        curve(ax, range(len(values)), [scores[name, value][k] for value in values], color=colour, label=method)
    ax.set_xticks(range(len(values)), values)
    ax.set_xlabel(label)
axes[0].set_ylabel("accuracy (%)")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
report.figure("robustness", fig)
report.values(
    wins=f"{sum(ours.value > theirs.value for ours, theirs in scores.values())} of the {len(scores)}",
    **{f"width_{width}": f"{likeness['domain_width', width]:.2f}" for width in scans["domain_width"]},
)

# %% [markdown]
r"""
```{glue:figure} robustness
:name: cryoem-robustness
:alt: Accuracy against domain width, defocus, noise and contour error, with the ring network above logistic regression.

The ring network is ahead in {glue:text}`wins` settings. The first panel has only mixed vesicles, with many domains.
```

### Can a microscope tell the raft theories apart?

How small a domain can be seen? Accuracy flatters fine patterns, which blend along each ray until guessing the commoner
phase is right. So we ask whether the network's answer rises and falls with the truth round each ring. The correlation is
{glue:text}`width_200` for domains 20 nm wide, {glue:text}`width_100` at 10 nm, {glue:text}`width_50` at 5 nm and
{glue:text}`width_25` at 2.5 nm. Still, patterns too fine to *map* may be told apart on *average*.

Rafts are small ordered patches in a cell's membrane. The lattice chapter has two explanations for them: a *critical*
mixture, about to separate, with patches of all sizes; and a *microemulsion*, with patches of one size, long or short.
We take these three patterns, wrap them round vesicles at 1 nm per lipid, and image them beside fully separated vesicles. All four are
half Lo. For each vesicle we keep one number: how strongly the network's answer varies round the ring.
"""

# %%
states = {"critical": (2.01, 2.0), "long microemulsion": (1.35, 4.85), "short microemulsion": (1.25, 5.7)}
count = 64 * (1 + test_vesicles // 150)
wraps = {"separated": [None] * count}
for name, (T, delta) in states.items():
    spins = lattice.sample(lattice.Model(T, delta, K=2, L=3), size=157, replicas=count, sweeps=1000, seed=seed)
    wraps[name] = [patterns.wrapped(one) for one in spins]

patchiness = {}
for k, (name, wrap) in enumerate(wraps.items()):
    seen = cryoem.dataset(
        np.full(count, 250.0), 0.5, cryoem.Microscope(), seed=(seed, 60, k), profiles=profiles, patterns=wrap
    )
    p_lo = general.predict(seen)
    patchiness[name] = np.sqrt(seen.per_vesicle((p_lo - seen.per_vesicle(p_lo)[seen.vesicle]) ** 2))


def vesicles_needed(a, b):
    """How many vesicles it takes for their mean to pick the right one of two states 95 times in 100."""
    if abs(a.mean() - b.mean()) < 2 * np.sqrt((a.var() + b.var()) / count):
        return f"unknown, as {count} did not suffice"
    return str(int(np.ceil((1.645 * (a.std() + b.std()) / (a.mean() - b.mean())) ** 2)))


# %% tags=["hide-input", "remove-output"]
fig = plt.figure(figsize=(style.WIDTH, 4.6))
axes = fig.subplot_mosaic("abcd;eeee")
for key, (name, wrap) in zip("abcd", wraps.items(), strict=True):
    plots.vesicle(
        axes[key], cryoem.simulate(250, 0.5, seed, pattern=wrap[0], profiles=profiles), noisy=False, title=name
    )
    axes["e"].hist(patchiness[name], np.linspace(0, 0.5, 26), histtype="step", linewidth=1.8, label=name)
axes["e"].set(
    xlabel="patchiness: standard deviation of the predicted ordered character round one vesicle", ylabel="vesicles"
)
axes["e"].set_ylim(0, 1.25 * axes["e"].get_ylim()[1])
axes["e"].legend(ncols=4, loc="upper center")
report.figure("raft-theories", fig)
needed = pd.DataFrame(
    {a: {b: "" if a == b else vesicles_needed(patchiness[a], patchiness[b]) for b in wraps} for a in wraps}
)
report.table("vesicles-needed", needed.rename_axis("state"))
report.values(hardest=needed.loc["critical", "long microemulsion"])

# %% [markdown]
r"""
```{glue:figure} raft-theories
:name: cryoem-raft-theories
:alt: Four noise-free vesicles ringed by their ordered character, above four overlapping histograms.

One vesicle of each state without noise, and the patchiness measured from noisy images.
```

```{glue:figure} vesicles-needed
:name: cryoem-vesicles-needed
Vesicles needed to choose between two states with 95% confidence. These are rough: each rests on a difference of two means.
```

Full separation stands out within a few vesicles. The critical state and the long microemulsion are the hardest
pair; the number of vesicles needed is {glue:text}`hardest`. But **this measures how coarse the pattern is, not what causes it**: a critical membrane a little
warmer would pass for either microemulsion. The mark of a microemulsion, a dip in the correlations at 4 to 10 nm, is about
one segment wide. And we have assumed that domains one lipid wide have the full thickness of their phase, which is generous.

## Your own micrographs

`lipidlab run cryoem -p micrographs PATH` runs this section on a file or a folder. Without one we simulate a field of
vesicles that are 40% Lo, and save it as an MRC file. `analyze` knows nothing about how it was made.
"""

# %%
scratch = tempfile.TemporaryDirectory()
field = varied.simulate_field(cryoem.schulz_radii(14, 250, 50, seed), lo_fraction=0.4, seed=seed, profiles=profiles)
mrcfile.write(Path(scratch.name, "simulated.mrc"), field.pixels, voxel_size=2.5)
own_pixel_size = (micrographs and micrograph_pixel_size) or None

results = {
    path: cryoem.analyze(
        path,
        own_pixel_size,
        micrograph_defocus_um or None,
        method="cluster" if clustering else "network",
        profiles=profiles,
        training_vesicles=ring_vesicles,
        seed=seed,
    )
    for path in micrograph.files(micrographs or scratch.name)
}
everything = pd.concat({path.name: table for path, table in results.items()}, names=["micrograph", None]).reset_index(0)

# %% tags=["hide-input", "remove-output"]
shown = list(results)[:12]
columns = 1 if len(shown) == 1 else 2
fig, axes = plt.subplots(
    -(-len(shown) // columns),
    columns,
    figsize=(style.WIDTH, 0.8 + -(-len(shown) // columns) * 5.5 / columns),
    squeeze=False,
)
for ax in axes.flat:
    ax.axis("off")
for ax, path in zip(axes.flat, shown, strict=False):
    plots.phase_map(ax, micrograph.read(path, own_pixel_size), results[path]).set_title(path.name, parse_math=False)
fig.colorbar(plots.SCALE, ax=axes, label=plots.LABEL, location="bottom", shrink=0.45, aspect=30, pad=0.02)
report.figure("phase-map", fig)
for path in list(results)[12:]:  # too many for the page: these go only to the results folder
    fig, ax = plt.subplots(figsize=(style.WIDTH, 6))
    plots.phase_map(ax, micrograph.read(path, own_pixel_size), results[path])
    report.figure(f"phase-map-{path.name}", fig)

vesicles = cryoem.per_vesicle(everything)
report.table("segments", everything, digits=4)
report.table("vesicles", vesicles, rows=15)
frames = [
    {"micrograph": path.name, "pixel (Å)": table.attrs["pixel_size"], "vesicles": table.vesicle.nunique()}
    | {flaw: table.attrs["left_out"].get(flaw, 0) for flaw in ("nested", "cut off")}
    | {f"segments {flag}": (table.flag == flag).sum() for flag in ("touching", "obscured", "neither phase")}
    for path, table in results.items()
]
report.table("micrographs", pd.DataFrame(frames), digits=4, rows=15)
usable = vesicles.lo_fraction.dropna()
finding = (
    f"Over {len(usable)} vesicles the Lo fraction is {Estimate.of_mean(usable)}."
    if len(usable) > 1
    else "Too few vesicles were usable for a mean Lo fraction."
)
if not micrographs and len(everything):
    truth = np.concatenate(
        [field.ordered_character(rows[["x", "y"]].to_numpy()) for _, rows in everything.groupby("vesicle")]
    )
    right = ((everything.p_lo >= 0.5) == (truth >= 0.5))[everything.p_lo.notna()].mean()
    finding += f" The simulated frame holds {len(field.radii)} vesicles, and {right:.0%} of the labels are right."
report.values(finding=finding)

# %% [markdown]
r"""
```{glue:figure} phase-map
:name: cryoem-phase-map
:alt: A micrograph whose vesicles are numbered and outlined in green and pink dots.

The phase of each segment; the bar is 50 nm. Any segment that could not be classified gets an orange cross.
```

{glue:text}`finding`

```{glue:figure} micrographs
:name: cryoem-micrographs
What was found in each frame, and what was left out.
```

````{dropdown} Each vesicle
```{glue:figure} vesicles
:name: cryoem-vesicles
Positions are in pixels and thickness in Å. The Lo fraction is the share of the rim's segments that are mostly Lo. Its
95% interval allows for their number, and not for the unseen poles.
The results folder has the whole table, and one with a row per segment.
```
````

The network has only seen simulations of our two model bilayers. A thick Ld membrane of other lipids could pass for Lo, so
check it on a pure sample of your own, give your own bilayers (`ld_structure`, `lo_structure`), or set `clustering`,
which can tell two phases apart but names a single one only by its thickness. Run each defocus separately, and for a
200 keV microscope multiply it by 1.27.
"""

# %% tags=["hide-input", "remove-output"]
# The measurements behind the supplementary figures, whose claims the scorecard needs.
icy = replace(microscope, structural_noise=1)
some = (2, 5, 8)
with_ice, without_ice = (
    cryoem.Segments.join([test_set(i, icy) for i in some]),
    cryoem.Segments.join([tests[i] for i in some]),
)
comparison = {
    method: (without_ice.accuracy(np.concatenate([calls[method, ST][i] for i in some])), with_ice.accuracy(p_lo))
    for method, p_lo in classifiers.supervised(training_set(icy), with_ice, ST, seed).items()
}
report.table("table-s1", pd.DataFrame(comparison, ["without (%)", "with (%)"]).T.map(str).rename_axis("method"))
report.claim(
    "structural-noise",
    max(abs(a.value - b.value) for a, b in comparison.values()),
    "The paper does not say over what area its signal-to-noise ratio of 1 is taken; ours is over the whole image.",
)

axes_of_caps = patterns.directions(np.random.default_rng((seed, 70)), 10**6).reshape(1000, 1000, 3)
apparent = {i: patterns.rim_fraction(fractions[i], axes_of_caps) for i in range(1, 6)}
report.claim("largest-apparent", apparent[3].max(), "Geometry fixes it, so this would be a fault.")
spread = apparent[3][:, :500].mean(axis=1).std()
report.claim("orientation-error", Estimate(spread, spread / 2000**0.5), "Geometry fixes it, so this would be a fault.")
report.scorecard()

# %% [markdown]
r"""
## Scorecard

The accepted ranges were fixed before this chapter first ran, though after exploratory runs.

```{glue} scorecard
```

### Where we depart from the paper

- **Bilayers.** A slab of chains with a trough of methyl groups, three Gaussian head groups and a dipole step of 0.6 V,
  held to Table 1. Their places and widths come from a simulated DPPC bilayer; the groups' volumes are assumed.
- **Projection.** We integrate along each ray, where the paper scatters $10^8$ random points. Ice is subtracted first, or
  its Eq. 3 diverges. The "1 +" of its Eq. 7 belongs in real space.
- **Contours.** A template and a smoothness prior replace the paper's neural network, MEMNET.
- **Ordered character** counts the signal within 25 Å of the sphere's radius. The paper gives no window. We chose this one
  after seeing that the whole box, or the contour alone, lowers accuracy by up to about a point.
- **Thickness.** Troughs are sought within 30 Å of the contour, and the four-Gaussian fit is held loosely to a bilayer's
  shape. The cutoff satisfies $\mathrm{CDF}(D^*) = 1 - f_{Lo}$; as printed, without "1 −", it cannot work.
- **Classifiers.** We use scikit-learn, not Mathematica, and give the supervised methods 20 principal components. The
  k-medoids search starts from a subsample. Size normalisation divides by a fitted power of the radius.
- **Supplement.** We have only the main text, so Figs. S1 to S13 and Table S1 follow its descriptions.

## Exercises

```{exercise} The first zero of the lens
:label: cryoem-zero
With $Q = 0$ the contrast transfer function first returns to zero at the spacing $1/s = \sqrt{\lambda\,\Delta Z}$. Check this
at 1, 2.5 and 5 µm; the last spacing, in Å, is your `answer`. The leaflets are about 30 Å apart: why not defocus further, for more contrast?
```

```{solution-start} cryoem-zero
:class: dropdown
```
"""

# %%
s = np.linspace(0.001, 0.1, 10_000)
for defocus in (1, 2.5, 5):
    first_zero = s[np.argmax(cryoem.Microscope(defocus, Q=0).ctf(s) > 0)]
    print(
        f"{defocus} µm: {1 / first_zero:.1f} Å, and by the formula {np.sqrt(imaging.WAVELENGTH * 1e4 * defocus):.1f} Å"
    )
report.answer(1 / first_zero, within=0.3)

# %% [markdown]
r"""
At 5 µm the zero falls on the spacing of the leaflets, and the lens erases the very feature that we measure.

```{solution-end}
```

```{exercise} How contrast grows with size
:label: cryoem-size
A ray that grazes a shell of radius $R$ and thickness $d$ runs about $2\sqrt{2Rd}$ inside it. Simulate noise-free Ld
vesicles of several radii, and fit $p$ in (brightest − darkest pixel) $\propto R^p$. What do you expect for this `answer`?
```

```{solution-start} cryoem-size
:class: dropdown
```
"""

# %%
radii = np.array([200, 400, 800])
contrasts = [np.ptp(cryoem.simulate(radius, lo_fraction=0).clean) for radius in radii]
report.answer(np.polyfit(np.log(radii), np.log(contrasts), 1)[0], within=0.1)

# %% [markdown]
r"""
It is close to ½. A large Ld vesicle can therefore be as dark as a small Lo one, which is why size needs correcting.

```{solution-end}
```

```{exercise} Another microscope's gray scale
:label: cryoem-gain
Multiply the profiles of S5 by 0.7, as a different detector might. Score logistic regression, trained on
`training`, and the network `general`, before and after.
```

```{solution-start} cryoem-gain
:class: dropdown
```
"""

# %%
regression = classifiers.Classifier("LR").fit(training)
for gain in (1, 0.7):
    dimmed = replace(s5, profiles=np.float32(gain) * s5.profiles)
    print(
        f"gain {gain}: regression {s5.accuracy(regression.predict(dimmed))}, network {s5.accuracy(general.predict(dimmed))}"
    )

# %% [markdown]
r"""
Regression has learned that Lo is darker, and now finds too little of it. The network divides the gain out.

```{solution-end}
```

```{exercise} How many vesicles?
:label: cryoem-count
Even a perfect classifier sees only the rim. Let every vesicle be 20% Lo, draw orientations with `patterns.directions`,
and pass them to `patterns.rim_fraction`. How many vesicles must you average for a standard error of 0.01 (your `answer`)? What share
show no Lo at all?
```

```{solution-start} cryoem-count
:class: dropdown
```
"""

# %%
rims = patterns.rim_fraction(0.2, patterns.directions(np.random.default_rng(seed), 100_000))
print(f"mean {rims.mean():.3f}; {(rims.std() / 0.01) ** 2:.0f} vesicles; {(rims == 0).mean():.0%} look pure")
report.answer((rims.std() / 0.01) ** 2, within=15)

# %% [markdown]
r"""
The mean is unbiased, but one vesicle in five hides its domain. A vesicle that looks uniform proves little.

```{solution-end}
```

## Summary

- The whole profile classifies a segment far better than its thickness does, and which classifier reads it matters little.
- Most of the remaining errors are at boundaries. Looking at neighbours, and training on blends, removes up to half.
- An image shows only a vesicle's rim, and blends domains of 10 nm or less. For larger domains, means over many
  vesicles are sound; single vesicles are not.

## Supplementary figures
"""

# %% tags=["hide-input", "remove-output"]
fig = plt.figure(figsize=(5, 4.4))
tie_line(fig.add_subplot(projection="ternary")).scatter(
    [0.22], [0.39], [0.39], s=120, marker="*", color=style.ORANGE, zorder=4
)
report.figure("fig-s1", fig)

fig, ax = plt.subplots(figsize=(5.5, 3))
s = np.linspace(0, 0.2, 600)
ax.plot(s, microscope.ctf(s), label="none")
ax.plot(s, replace(microscope, aberration_mm=2.7).ctf(s), "--", label="2.7 mm")
ax.set(xlabel="spatial frequency s (1/Å)", ylabel="c(s)")
ax.legend(title="spherical aberration")
report.figure("fig-s2", fig)

radii = np.linspace(*size_range, 5)
series = np.array([[noise_free(radius, fraction) for radius in radii] for fraction in (0, 1)])
fig, ax = plt.subplots(figsize=(5.5, 3))
for rows, colour, name in zip(series, COLOURS, ("Ld", "Lo"), strict=True):
    ax.plot(radii / 10, np.ptp(rows, axis=1), "o-", color=colour, label=name)
ax.set(xlabel="radius (nm)", ylabel="contrast (a.u.)")
ax.legend()
report.figure("fig-s3", fig)

fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3), sharey=True)
for ax, rows, name in zip(axes, series, ("Ld", "Lo"), strict=True):
    for row, radius, colour in zip(rows, radii, plt.cm.viridis(np.linspace(0.9, 0, 5)), strict=True):
        ax.plot(contour.DEPTHS, row, color=colour, label=f"{radius / 10:.0f} nm")
    ax.set(xlabel=DEPTH, title=name)
axes[0].set_ylabel("intensity (a.u.)")
axes[0].legend(title="radius", loc="lower right")
report.figure("fig-s5", fig)

fig = plt.figure(figsize=(style.WIDTH, 5))
axes = fig.subplot_mosaic("aabbccdd;eeeeffff")
x = np.linspace(10, 55, 200)
for key, i in zip("abcd", (0, 3, 7, 10), strict=True):
    axes[key].hist(d_tt[i], np.arange(10, 56), density=True, color="0.8")
    for pure, weight, colour in zip(d_tt[::10], (1 - shares[i], shares[i]), COLOURS, strict=True):
        axes[key].plot(x, weight * stats.norm.pdf(x, *thickness.gaussian(pure)), color=colour)
    axes[key].set(xlabel="$D_{TT}$ (Å)", yticks=[], title=f"{'a  ' * (i == 0)}{names[i]}")
axes["a"].set_ylabel("share of segments")
axes["e"].axline((0, 0), slope=1, color=style.GRAY, linewidth=0.8)
curve(axes["e"], 100 * fractions, area["thickness", ""], fmt="o")
axes["e"].set(xlabel="Lo area (%)", ylabel="fitted Lo (%)", title="b")
curve(axes["f"], 100 * fractions, accuracy["thickness", ""])
axes["f"].set(xlabel="Lo area (%)", ylabel="accuracy (%)", title="c")
report.figure("fig-s6", fig)

fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3), sharey=True)
for ax, method in zip(axes, ("k-means", "k-medoids"), strict=True):
    for i in (0, 2, 5, 8, 10):
        curve(
            ax,
            (*components, 201),
            [*(reduced[method, k][i] for k in components), accuracy[method, ""][i]],
            label=names[i],
        )
    ax.set(xscale="log", xlabel="principal components", title=method)
axes[0].set_ylabel("accuracy (%)")
axes[0].legend(ncols=2)
report.figure("fig-s7", fig)

fig, axes = plt.subplots(1, 5, figsize=(style.WIDTH, 2.1), sharey=True)
for ax, method in zip(axes, classifiers.METHODS, strict=True):
    confusion = np.bincount(2 * s5.is_lo + (calls[method, ST][5] >= 0.5), minlength=4).reshape(2, 2)
    ax.imshow(confusion, cmap="Blues", vmin=0, vmax=2 * confusion.max())
    for (row, column), n in np.ndenumerate(confusion):
        ax.text(column, row, f"{n:,}", ha="center", va="center")
    ax.set(
        xticks=(0, 1),
        yticks=(0, 1),
        xticklabels=("Ld", "Lo"),
        yticklabels=("Ld", "Lo"),
        xlabel="predicted",
        title=method,
    )
axes[0].set_ylabel("true")
report.figure("fig-s8", fig)

fig, ax = plt.subplots(figsize=(5.5, 3.2))
for i in range(1, 5):
    ax.stairs(
        np.histogram(apparent[i], np.linspace(0, 0.5, 51))[0] / 1e4,
        np.linspace(0, 0.5, 51),
        label=names[i],
        linewidth=1.5,
    )
ax.set(xlabel="apparent Lo fraction of one vesicle", ylabel="vesicles (%)")
ax.legend(ncols=2, loc="upper center")
report.figure("fig-s9", fig)

fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 2.8), width_ratios=(1, 1.2, 1.2))
own = s5.vesicle == (domains["raw"][5].domains.eq(4) & domains["corrected"][5].domains.eq(2)).idxmax()
plots.rings(axes[0], np.array([s5.is_lo[own], raw[5][own], corrected[5][own]]) * 1.0).set_title(
    "a  Truth, raw, corrected"
)
for name, tables in domains.items():
    curve(axes[1], 100 * fractions, [Estimate.of_mean(table.domains) for table in tables], label=name)
    by_size(axes[2], tables[5], "domains")
axes[1].set(xlabel="Lo area (%)", ylabel="domains per vesicle", title="b")
axes[2].set(xlabel="vesicle diameter (nm)", title="c  S5")
fig.legend(loc="outside lower right", ncols=3)
report.figure("fig-s10", fig)

path = next(iter(results))
frame = micrograph.read(path, own_pixel_size)
y, x = np.indices(frame.pixels.shape)[:, ::3, ::3] * frame.binning
empty = np.ones(x.shape, bool)
for _, rim in results[path].groupby("vesicle"):
    reach = np.hypot(rim.x - rim.x.mean(), rim.y - rim.y.mean()).max() + 80 * frame.binning / frame.pixel_size
    empty &= np.hypot(x - rim.x.mean(), y - rim.y.mean()) > reach
background = frame.pixels[::3, ::3][empty if empty.any() else ~empty]
fig, ax = plt.subplots(figsize=(5.5, 3))
_, edges, _ = ax.hist(background, np.linspace(-5, 5, 51), density=True, color="0.8")
ax.plot(edges, stats.norm.pdf(edges, background.mean(), background.std()))
ax.set(xlabel="intensity (standard deviations)", ylabel="probability density")
report.figure("fig-s11", fig)
report.values(
    background="It comes from your first micrograph."
    if micrographs
    else "It is simulated, and so is Gaussian by construction. Give a micrograph to make this a test."
)
scratch.cleanup()

fig, axes = plt.subplots(2, 3, figsize=(style.WIDTH, 4))
for ax, n in zip(axes.flat, (1, 10, 50, 100, 500, 1000), strict=True):
    means = apparent[3][:, :n].mean(axis=1)
    ax.hist(means, 30, color="0.6")
    ax.set(title=f"N = {n}: σ = {means.std():.3f}")
fig.supxlabel("mean apparent Lo fraction of N vesicles", fontsize=10)
fig.supylabel("experiments", fontsize=10)
report.figure("fig-s12", fig)

fig, ax = plt.subplots(figsize=(5.5, 3.2))
numbers = np.array([1, 3, 10, 30, 100, 300, 1000])
for i in range(1, 6):
    ax.plot(numbers, [apparent[i][:, :n].mean(axis=1).std() for n in numbers], "o-", label=names[i])
ax.set(xscale="log", xlabel="vesicles N", ylabel="standard deviation of the mean")
ax.legend()
report.figure("fig-s13", fig)

# %% [markdown]
r"""
````{dropdown} Figs. S1 to S5: the samples and the microscope
```{glue:figure} fig-s1
:name: cryoem-fig-s1
:alt: A triangular diagram with the two-phase region in gray, crossed by the tie line.

**Fig. S1 of the paper.** The tie line, and the much-studied mixture 39:39:22 (star). The gray region is traced from the
measurements of Heberle et al., Biophys. J. 99, 3309 (2010), whose unlabelled outline we read as Ld + Lo.
```

```{glue:figure} fig-s2
:name: cryoem-fig-s2
:alt: Two decaying, oscillating curves that lie on top of each other.

**Fig. S2 of the paper.** Spherical aberration, here of a typical size, changes nothing that the blur lets through.
```

```{glue:figure} fig-s3
:name: cryoem-fig-s3
:alt: Contrast rises with radius for both phases, and is higher for Lo.

**Fig. S3 of the paper.** Contrast, a profile's highest value less its lowest, depends on size as well as on phase.
```

```{glue:figure} fig-s5
:name: cryoem-fig-s5
:alt: Profiles at five radii, with troughs that deepen but do not move.

**Fig. S5 of the paper.** In a larger vesicle the troughs are deeper, but hardly further apart.
```
````

````{dropdown} Figs. S6 to S8 and Table S1: the classifiers
```{glue:figure} fig-s6
:name: cryoem-fig-s6
:alt: Thickness histograms with two overlapping Gaussians, the fitted Lo share, and the accuracy.

**Fig. S6 of the paper.** The pure phases' thicknesses overlap (a). That is enough for the share of Lo (b), but not for
single segments (c). The ends score well only because the cutoff moves out of the way.
```

```{glue:figure} fig-s7
:name: cryoem-fig-s7
:alt: Accuracy against the number of components: flat for k-means, falling for k-medoids.

**Fig. S7 of the paper.** A couple of principal components hold all that clustering needs. The rest only harm k-medoids.
```

```{glue:figure} fig-s8
:name: cryoem-fig-s8
:alt: Five two-by-two tables of counts, with most on the diagonal.

**Fig. S8 of the paper.** Segments of S5 by true and predicted phase, with size training.
```

```{glue:figure} table-s1
:name: cryoem-table-s1
**Table S1 of the paper.** Accuracy on the same vesicles of S2, S5 and S8, without and with structural noise as strong as
the projection, in both training and test.
```
````

````{dropdown} Figs. S9 to S13: orientation, domain counts and noise
```{glue:figure} fig-s9
:name: cryoem-fig-s9
:alt: Histograms with a spike at zero and a peak at a sharp upper limit.

**Fig. S9 of the paper.** The Lo fraction on the rim of one vesicle: often none, and otherwise usually more than the truth.
```

```{glue:figure} fig-s10
:name: cryoem-fig-s10
:alt: Three rings showing the correction, and domain counts that fall towards the truth after it.

**Fig. S10 of the paper.** The correction on one vesicle, from the inside out (a), and the domains counted, with standard
errors (b) and 95% intervals (c).
```

```{glue:figure} fig-s11
:name: cryoem-fig-s11
:alt: A histogram of background pixels under a Gaussian curve.

**Fig. S11 of the paper.** The background between the vesicles, with its Gaussian fit. {glue:text}`background`
```

```{glue:figure} fig-s12
:name: cryoem-fig-s12
:alt: Six histograms that narrow as the number of vesicles grows.

**Fig. S12 of the paper.** The mean Lo fraction in 1,000 experiments of $N$ vesicles each, when the truth is 0.3.
```

```{glue:figure} fig-s13
:name: cryoem-fig-s13
:alt: Curves that fall with the number of vesicles; the one for S5 is zero throughout.

**Fig. S13 of the paper.** That spread falls as $1/\sqrt N$. It is zero for S5, since a hemisphere covers half of any rim.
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
