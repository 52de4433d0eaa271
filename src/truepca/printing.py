"""The base class of every result that prints as a readable screen."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any


class Printable:
    """A printable result shows as a screen of text in a terminal, and as HTML in a notebook.

    Declare a dataclass that derives from it with `repr=False`, and register its layout in `truepca.present.results`.

    This is the one place where a lower layer refers to a higher one. It loads `truepca.present` by name, on first use,
    so that a result which is never printed does not pay for it.
    """

    def _document(self) -> Iterable[Any]:
        """Return the parts of the screen. A class in a layer above `present` overrides this instead."""
        parts: Iterable[Any] = import_module("truepca.present.results").document(self)
        return parts

    def __repr__(self) -> str:
        text: str = import_module("truepca.present.terminal").render(self._document())
        return text

    def _repr_html_(self) -> str:
        html: str = import_module("truepca.present.notebook").render(self._document())
        return html
