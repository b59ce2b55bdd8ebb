# The sample sizes of Mitra et al. (2018).
grid: 40
samples: 5
sweeps: 10000
training_samples: 100
batch: 10
survey_points: 2000
binding_sweeps: 10000
jarzynski_box: 200
