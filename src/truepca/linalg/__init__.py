"""The numerical kernels, which take arrays and return arrays."""
