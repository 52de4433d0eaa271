"""Old names, until their users have moved."""

from truepca.analysis.full_spectrum import is_truncated

__all__ = ["is_truncated"]
