"""Numbers and small matrices as people type them. The text is parsed by a small grammar and never run."""

from truepca.claims.typed.grammar import LIMIT, is_typed, parse_named, parse_number, parse_rows
from truepca.claims.typed.number import Form, Number

__all__ = ["LIMIT", "Form", "Number", "is_typed", "parse_named", "parse_number", "parse_rows"]
