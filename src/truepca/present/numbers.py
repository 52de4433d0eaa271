"""The old name of `number_formats`, until its users have moved."""

# ruff: noqa
from truepca.present.number_formats import *
from truepca.present.number_formats import DASH

GAP = DASH
