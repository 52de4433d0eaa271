"""Fitting a PCA, and using the fit: no presentation."""
