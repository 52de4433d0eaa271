"""Old names, until their users have moved."""

from truepca.analysis.scale_comparison import Scaling, compare_scalings

__all__ = ["Scaling", "scaling"]
scaling = compare_scalings
