"""Typed text is cut into tokens: numbers, functions, brackets and single symbols."""

import re
from enum import Enum
from typing import NamedTuple

from truepca.tables.numerals import CURRENCY_SIGN, EXPONENT

# Word processors and web pages put these in place of the keyboard's signs and spaces.
TO_KEYBOARD_SIGNS = str.maketrans("−–‐‑×·⋅÷⁄⟨⟩\u00a0\u2009\u202f", "----***//()   ")
FRACTION_SIGNS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"


class TokenKind(Enum):
    """The value of each kind of token is its pattern. The first one that matches decides."""

    # Spaces and commas separate numbers here, so they cannot also separate thousands.
    NUMBER = rf"{CURRENCY_SIGN}?(?:[0-9]+\.?[0-9]*|\.[0-9]+){EXPONENT}(?: ?%|{CURRENCY_SIGN})?"
    FRACTION = f"[{FRACTION_SIGNS}]"
    ROOT = r"√|(?:np\.|math\.)?(?i:sqrt)"
    DIAGONAL = r"(?:np\.)?diag"
    TRANSPOSE = r"ᵀ|\^?T|['′]"
    SQUARE = r"²|\^2(?![\d.])"
    OPEN = r"(?:(?:np\.)?array|c)?\(|[\[{]"
    CLOSE = r"(?:,\s*dtype=\w+)?\)|[\]}]"
    SYMBOL = r"\S|\n"
    END = "$"


class Token(NamedTuple):
    """A token knows its place, so that a refusal can point at it."""

    kind: TokenKind
    text: str
    start: int
    after_space: bool


_KINDS = dict(enumerate(TokenKind, 1))  # by the number of their group in the pattern
_TOKEN = re.compile(r"[^\S\n]*(?:" + "|".join(f"({kind.value})" for kind in TokenKind) + ")")


def tokenize(text: str, start: int = 0) -> list[Token]:
    """Return the tokens from a position on. The last is always END, which counts as following a space."""
    tokens = []
    for match in _TOKEN.finditer(text, start):
        group = match.lastindex or 0
        position = match.start(group)
        tokens.append(Token(_KINDS[group], match[group], position, position > match.start() or position == len(text)))
    return tokens
