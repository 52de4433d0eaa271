"""What a report leaves out, and why."""

from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from truepca.base import UnavailableError, listing

T = TypeVar("T")


class Omissions:
    """Omissions are the figures or tables that do not apply to a fit, gathered by their reason."""

    def __init__(self) -> None:
        self._titles: dict[str, list[str]] = defaultdict(list)

    def add(self, title: str, reason: str) -> None:
        """Record that something is left out."""
        self._titles[reason].append(title)

    def attempt(self, title: str, make: Callable[[], T]) -> T | None:
        """Return what `make` gives, or record why it does not apply and return None. Any other error goes through."""
        try:
            return make()
        except UnavailableError as reason:
            self.add(title, str(reason))
            return None

    @property
    def explained(self) -> list[tuple[str, str]]:
        """Return pairs of what is left out and the reason."""
        return [(listing(titles, len(titles)), reason) for reason, titles in self._titles.items()]
