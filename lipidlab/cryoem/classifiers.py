"""The paper's classifiers, which judge each segment alone."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from lipidlab.cache import cached
from lipidlab.cryoem.segments import Segments
from lipidlab.parallel import parallel_map, threads

METHODS = {
    "DT": "decision tree",
    "GBT": "boosted trees",
    "RF": "random forest",
    "LR": "logistic regression",
    "NN": "nearest neighbours",
}
SIZE_CORRECTIONS = ("size training", "size normalisation")
COMPONENTS = 20  # of the 201 bins; the lens passes nothing finer, so the rest is noise
SUBSAMPLE = 3000  # segments among which k-medoids searches first; all of the paper's would need 110 GB


def _estimator(method: str, seed: int) -> Any:
    from sklearn import ensemble, linear_model, neighbors, tree

    return {
        "DT": tree.DecisionTreeClassifier(min_samples_leaf=20, random_state=seed),
        "GBT": ensemble.HistGradientBoostingClassifier(early_stopping=False, random_state=seed),
        "RF": ensemble.RandomForestClassifier(
            min_samples_leaf=5, max_samples=0.25, n_jobs=threads(), random_state=seed
        ),
        "LR": linear_model.LogisticRegression(solver="newton-cholesky"),
        "NN": neighbors.KNeighborsClassifier(25, algorithm="brute"),
    }[method]


class Classifier:
    """One of ``METHODS`` on the profiles' principal components, with one of the ``SIZE_CORRECTIONS``.

    Contrast grows with a vesicle's size. Size training hands the radius to the model as one more feature. Size
    normalisation divides each profile by a power of the radius, which is fitted to the training vesicles.
    """

    def __init__(self, method: str = "LR", correction: str = "size training", seed: int = 0) -> None:
        if method not in METHODS or correction not in SIZE_CORRECTIONS:
            raise ValueError(f"Choose a method from {', '.join(METHODS)}, and {' or '.join(SIZE_CORRECTIONS)}.")
        self.estimator, self.normalise = _estimator(method, seed), correction == "size normalisation"

    def fit(self, segments: Segments) -> "Classifier":
        """Learn from segments whose class is known."""
        from sklearn.decomposition import PCA

        self.typical, self.power = segments.radius.mean(), 0.0
        if self.normalise:
            contrast = segments.per_vesicle(segments.profiles).std(axis=1)
            self.power = np.polyfit(np.log(segments.per_vesicle(segments.radius)), np.log(contrast), 1)[0]
        self.components = PCA(COMPONENTS, svd_solver="covariance_eigh").fit(self._scaled(segments))
        self.estimator.fit(self._features(segments), segments.is_lo)
        return self

    def predict(self, segments: Segments) -> np.ndarray:
        """Return each segment's probability of Lo."""
        return self.estimator.predict_proba(self._features(segments))[:, 1]

    def _scaled(self, segments: Segments) -> np.ndarray:
        if not self.normalise:
            return segments.profiles
        return segments.profiles / np.float32((segments.radius[:, None] / self.typical) ** self.power)

    def _features(self, segments: Segments) -> np.ndarray:
        scores = self.components.transform(self._scaled(segments)) / np.sqrt(self.components.explained_variance_[-1])
        return (
            scores if self.normalise else np.c_[scores, 4 * np.log(segments.radius / self.typical)].astype(np.float32)
        )


@cached
def supervised(
    training: Segments, test: Segments, correction: str = "size training", seed: int = 0
) -> dict[str, np.ndarray]:
    """Train each of ``METHODS``, and return its probabilities of Lo for the test segments."""

    def judge(classifier: Classifier) -> np.ndarray:
        with threadpool_limits(1, "openmp"):  # boosting's threads crawl when they must share cores
            return classifier.fit(training).predict(test)

    untrained = [Classifier(method, correction, seed) for method in METHODS]
    return dict(zip(METHODS, parallel_map(judge, untrained, needs="this process"), strict=True))


def _medoids(points: np.ndarray, seed: int) -> np.ndarray:
    """Find two medoids in a subsample, then let every point compete to replace them."""
    import kmedoids
    from sklearn.metrics import pairwise_distances, pairwise_distances_argmin

    sample = points[np.random.default_rng(seed).permutation(len(points))[:SUBSAMPLE]]
    medoids = sample[kmedoids.fasterpam(pairwise_distances(sample), 2, random_state=seed, n_cpu=1).medoids]
    members = pairwise_distances_argmin(sample, medoids)
    for k in range(2):
        own = sample[members == k]
        near = points[np.argsort(((points - own.mean(axis=0)) ** 2).sum(axis=1))[:200]]
        medoids[k] = near[pairwise_distances(near, own).sum(axis=1).argmin()]
    return pairwise_distances_argmin(points, medoids)


@cached
def cluster(profiles: np.ndarray, method: str = "k-means", components: int | None = None, seed: int = 0) -> np.ndarray:
    """Split profiles in two with no training, and return whether each is in the Lo cluster, the one with more contrast.

    It always finds two clusters, even in a sample of one phase.
    """
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA

    if method not in ("k-means", "k-medoids"):
        raise ValueError(f"method must be 'k-means' or 'k-medoids', not {method!r}.")
    points = PCA(components, svd_solver="covariance_eigh").fit_transform(profiles) if components else profiles
    second = (
        KMeans(2, n_init=2, random_state=seed).fit_predict(points) if method == "k-means" else _medoids(points, seed)
    ) == 1
    return second == (profiles[second].mean(axis=0).std() > profiles[~second].mean(axis=0).std())
