"""The old name of `score_batches`, until its users have moved."""

# ruff: noqa
from truepca.present.score_batches import *
