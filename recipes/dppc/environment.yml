name: lipidlab-dppc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - gromacs>=2024  # for mass-repartition-factor
  - pip
  - pip:
      - openmm>=8.2
      - MDAnalysis>=2.9
