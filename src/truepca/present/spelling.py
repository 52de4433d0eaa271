"""Characters that an output's encoding lacks, spelled out in ASCII."""

import unicodedata

SPELLINGS = {
    "█": "#",
    "▌": "",
    "…": "~",
    "⋯": "...",
    "–": "-",
    "−": "-",
    "×": "x",
    "·": "*",
    "√": "sqrt",
    "²": "^2",
    "ᵀ": "'",
    "λ": "lambda",
    "χ": "chi",
    "η": "eta",
    "≈": "~",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "±": "+/-",
    "→": "->",
    "‖": "|",
    "✓": "ok",
    "✗": "x",
}


def spelled_out(text: str, stream: object) -> str:
    """Return the text in characters that `stream` can write. One that has no spelling becomes an escape."""
    encoding = getattr(stream, "encoding", None)
    if not isinstance(encoding, str) or _can_encode(text, encoding):
        return text
    return "".join(sign if _can_encode(sign, encoding) else _spelling(sign) for sign in text)


def _can_encode(text: str, encoding: str) -> bool:
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return False
    return True


def _spelling(sign: str) -> str:
    spelled = SPELLINGS.get(sign, unicodedata.normalize("NFKC", sign))
    return spelled.encode("ascii", "backslashreplace").decode()
