# Every frame of the bundled runs, and five times as many as Walter et al. (2020) of their repeated validations.
frames: 1000
validations: 50
