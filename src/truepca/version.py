"""The release of truepca."""

__version__ = "0.1.0"
