"""This name is moving to `truepca.claims`."""

from truepca.claims.arguments import is_typed as is_typed
