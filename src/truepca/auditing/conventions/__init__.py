"""Ways of doing a PCA that differ from truepca's and are right. Importing the package registers their replays."""

from truepca.auditing.conventions import columns, digits, divisors, gaps, rotation, rounding, scaling

__all__ = ["columns", "digits", "divisors", "gaps", "rotation", "rounding", "scaling"]
