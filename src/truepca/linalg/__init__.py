"""Numerical kernels. Arrays in, arrays out: nothing here knows of names, files or text."""
