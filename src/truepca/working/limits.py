"""These names are moving to `truepca.working`."""

from truepca.working.size_limits import MOST_ROWS as MOST_ROWS
from truepca.working.size_limits import MOST_VARIABLES as MOST_VARIABLES
