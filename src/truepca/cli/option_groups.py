"""Options and their groups: what truepca adds to Click's options."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import click


class Option(click.Option):
    """An option can depend on other options, or rule them out.

    Args:
        needs: Flags of which at least one must be given with this option.
        excludes: Flags that cannot be given with this option.
    """

    def __init__(
        self, flags: str, help: str, *, needs: Sequence[str] = (), excludes: Sequence[str] = (), **settings: Any
    ) -> None:
        super().__init__(flags.split(), help=help, **settings)
        self.needs = needs
        self.excludes = excludes

    @property
    def flag(self) -> str:
        """The flag by which messages name this option."""
        return self.opts[0]


class Switch(Option):
    """A switch is an option without a value."""

    def __init__(self, flags: str, help: str, **settings: Any) -> None:
        super().__init__(flags, help, is_flag=True, **settings)


class RepeatableOption(Option):
    """A repeatable option takes a value each time it is given. `parse` turns each text into its value."""

    def __init__(
        self, flags: str, metavar: str, help: str, *, parse: Callable[[str], object] | None = None, **settings: Any
    ) -> None:
        super().__init__(flags, help, metavar=metavar, multiple=True, **settings)
        self.parse = parse

    def type_cast_value(self, ctx: click.Context, value: Sequence[str] | None) -> tuple[object, ...]:
        # Click takes whatever word follows as the value. That suits -0.6,0.8, but "--scores --json" is a slip.
        flags = {flag for parameter in ctx.command.params for flag in parameter.opts if flag.startswith("-")}
        if any(text == "--" or text.partition("=")[0] in flags for text in value or ()):
            ctx.fail(f"{self.flag} needs a value.")
        values = super().type_cast_value(ctx, value or ())
        return tuple(values if self.parse is None else map(self.parse, values))


class SingleOption(RepeatableOption):
    """A single option takes one value, which is None if it is not given.

    Click would keep only the last of several values, and so analyze something other than what was asked for. This
    collects them all in order to refuse a second one.
    """

    def type_cast_value(self, ctx: click.Context, value: Sequence[str] | None) -> tuple[object, ...]:
        if "" in (value or ()):
            ctx.fail(f"{self.flag} needs a value.")  # In a script, this is usually a variable that was not set.
        return super().type_cast_value(ctx, value)

    def process_value(self, ctx: click.Context, value: Any) -> object:
        values = super().process_value(ctx, value)
        if len(values) > 1:
            ctx.fail(f"{self.flag} is given twice. Give it once, as {self.flag} {self.metavar}.")
        return values[0] if values else None


@dataclass(frozen=True)
class OptionGroup:
    """An option group is one titled section of the help.

    With `gather_as`, the command receives the group's values as one argument of that name, built by `gather`.
    """

    title: str
    options: Sequence[Option]
    gather_as: str | None = None
    gather: Callable[..., object] = dict
