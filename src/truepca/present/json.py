"""The old name of `json_output`, until its users have moved."""

# ruff: noqa
from truepca.present.json_output import *
