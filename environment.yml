name: lipidlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - jupyter-book>=1.0.4,<2
  - freud
  - jupytext
  - papermill
  - matplotlib-base
  - numba
  - mdanalysis
  - mrcfile
  - pandas
  - pytorch-cpu
  - scikit-learn
  - pip
  - pip:
      - --editable .
