# The sample sizes of Sharma et al. (2024).
training_vesicles: 1000
test_vesicles: 490
ring_vesicles: 12000
