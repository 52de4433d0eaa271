"""This name is moving to `truepca.claims`."""

from truepca.claims.meaning.vocabulary import is_anonymous as is_anonymous
