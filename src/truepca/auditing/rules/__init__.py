"""The mistakes that an audit can name. Each stands beside its replays. `auditing/catalog.py` lists these modules."""

from typing import Any


def __getattr__(name: str) -> Any:  # MOVING: RULES is now catalog.MISTAKES.
    if name != "RULES":
        raise AttributeError(name)
    from truepca.auditing.catalog import MISTAKES

    return MISTAKES
