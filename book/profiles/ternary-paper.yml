# The searches of Aghaaminiha et al. (2020), at full size.
tuning_steps: 100
tree_share: 1
searched_networks: 2430
network_splits: 500
