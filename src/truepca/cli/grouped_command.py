"""A Click command whose options come in groups, and the helpers that every command shares."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click

from truepca.cli.console import show
from truepca.cli.option_groups import Option, OptionGroup, Switch

_COMMAND_LINE = "truepca.command_line"  # a key of Click's `Context.meta`
_NEGATIVE_NUMBER = re.compile(r"-[\d.(√]")


class GroupedCommand(click.Command):
    """A grouped command lists its options by group in its help, and refuses combinations that make no sense."""

    def __init__(
        self, *, params: list[click.Parameter], groups: Sequence[OptionGroup], examples: Sequence[str], **settings: Any
    ) -> None:
        self.groups = [*groups, OptionGroup("Help", [HELP])]
        self.options = [option for group in self.groups for option in group.options]
        self.examples = examples
        super().__init__(params=[*params, *self.options], add_help_option=False, **settings)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_COMMAND_LINE] = f"{ctx.command_path} {shlex.join(args)}"
        args = self._without_equals_signs(args)
        try:
            return super().parse_args(ctx, list(args))
        except click.NoSuchOption as error:
            if not _NEGATIVE_NUMBER.match(error.option_name):
                flags = [flag for option in self.options for flag in option.opts]
                ctx.fail(f"There is no option {error.option_name}.{suggestion(error.option_name, flags)}")
        except click.UsageError as error:
            error.ctx = ctx  # Click's parser leaves it out, and the message should point to this command's help.
            raise
        # A typed table such as "-1 2; 3 4" is an argument, though it starts like an option.
        ctx.ignore_unknown_options = True
        return super().parse_args(ctx, args)

    def _without_equals_signs(self, args: list[str]) -> list[str]:
        """Return the arguments with -o=out.csv as two. Click would take the sign for the start of the value."""
        flags = [flag for option in self.options if not option.is_flag for flag in option.opts]
        starts = tuple(f"{flag}=" for flag in flags if not flag.startswith("--"))
        return [part for arg in args for part in (arg.split("=", 1) if arg.startswith(starts) else [arg])]

    def invoke(self, ctx: click.Context) -> Any:
        self._check_combinations(ctx)
        for group in self.groups:
            if group.gather_as:
                values = {option.name: ctx.params.pop(option.name) for option in group.options if option.name}
                ctx.params[group.gather_as] = group.gather(**values)
        return super().invoke(ctx)

    def _check_combinations(self, ctx: click.Context) -> None:
        given = [option for option in self.options if was_given(option)]
        flags = {option.flag for option in given}
        for option in given:
            if option.needs and flags.isdisjoint(option.needs):
                ctx.fail(f"{option.flag} needs {' or '.join(option.needs)}.")
            for other in option.excludes:
                if other in flags:
                    ctx.fail(f"Give {option.flag} or {other}, not both.")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for example in self.examples:
                formatter.write(f"  {ctx.command_path} {example}".rstrip() + "\n")
        for group in self.groups:
            with formatter.section(group.title):
                formatter.write_dl([record for option in group.options if (record := option.get_help_record(ctx))])


def printing_switch(flags: str, help: str, text: Callable[[click.Context], str]) -> Switch:
    """Return a switch that prints some text and ends the program, as --help does."""

    def print_and_exit(ctx: click.Context, _: click.Parameter, given: bool) -> None:
        if given:
            show(text(ctx))
            ctx.exit()

    return Switch(flags, help, is_eager=True, expose_value=False, callback=print_and_exit)


HELP = printing_switch("-h --help", "Show this help.", click.Context.get_help)


def was_given(option: Option) -> bool:
    """Return whether the running command was given this option."""
    source = click.get_current_context().get_parameter_source(option.name or "")
    return source is click.core.ParameterSource.COMMANDLINE


def command_line() -> str:
    """Return the running command as it could be typed again, for a report to quote."""
    return str(click.get_current_context().meta[_COMMAND_LINE])


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return ' Did you mean x?' for the known word that this one abbreviates or resembles, or '' if there is none."""
    from difflib import get_close_matches

    known = list(known)
    guesses = [name for name in known if name.startswith(word)] or get_close_matches(word, known)
    return f" Did you mean {guesses[0]}?" if guesses else ""
