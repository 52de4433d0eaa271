"""These names are moving to `truepca.claims`."""
