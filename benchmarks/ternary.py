"""One core: a batch of the paper's networks beside scikit-learn's, one at a time; and the time for a diagram."""

import time
import warnings

import torch
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import minmax_scale
from threadpoolctl import threadpool_limits

from lipidlab import ternary
from lipidlab.ternary import network

NETWORKS, EPOCHS = 100, 2000


def main() -> None:
    data = ternary.melting_data()
    x, tm, roles = network.inputs(data.lipid), data.tm.to_numpy(), network.splits(len(data), NETWORKS)
    start = time.process_time()
    network.train.__wrapped__(x, tm, roles, epochs=EPOCHS)
    ours = (time.process_time() - start) / NETWORKS
    start = time.process_time()
    for role in roles[:5]:
        peer = MLPRegressor(
            hidden_layer_sizes=(4, 2), activation="tanh", solver="sgd", max_iter=EPOCHS, n_iter_no_change=EPOCHS
        )
        peer.fit(minmax_scale(x[role == 0]), minmax_scale(tm[role == 0]))
    theirs = (time.process_time() - start) / 5
    print(f"one 4-2 network: {1e3 * ours:.0f} ms, {theirs / ours:.0f}x scikit-learn's MLPRegressor")
    start = time.process_time()
    for celsius in range(10, 40, 3):
        ternary.predict_diagram("DPPC", "DOPC", celsius).split(0.4, 0.4, 0.2)
    print(f"one diagram, with a split: {(time.process_time() - start) / 10:.2f} s")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    with threadpool_limits(1):
        main()
