"""Kernels and models behind the lipidlab book. Each study is a subpackage: ``from lipidlab import lattice``."""
