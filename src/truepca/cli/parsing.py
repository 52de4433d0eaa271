"""A command's arguments, read from the annotations of its parameters.

This rests on argparse because Typer, which has the same style, takes longer to load than a small PCA takes in all.
"""

import inspect
import shlex
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from types import UnionType
from typing import Any, Literal, NamedTuple, NoReturn, Union, get_args, get_origin

from truepca.base import InputError

Command = Callable[..., int | None]  # returns its exit status; None means 0


class Argument(NamedTuple):
    metavar: str
    help: str


class Option(NamedTuple):
    """A `bool` is a switch, a `list` may be repeated, and a `Literal` offers choices."""

    help: str
    metavar: str | None = None
    group: str = "Options"
    flags: tuple[str, ...] = ()  # by default, the one that is spelled as the parameter


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def parse(name: str, command: Command, words: Sequence[str]) -> dict[str, Any]:
    """The command's keyword arguments. A parameter named `command` gets the whole line, as a shell would take it."""
    parser = _Parser(name, inspect.getdoc(command))
    parameters = inspect.signature(command, eval_str=True).parameters
    for parameter in parameters.values():
        if parameter.name != "command":
            parser.declare(parameter)
    given = parser.read(words)
    return given | ({"command": shlex.join(["truepca", name, *words])} if "command" in parameters else {})


class _Parser(ArgumentParser):
    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(f"truepca {name}", "%(prog)s", description, add_help=False, allow_abbrev=False)
        self.groups = {title: self.add_argument_group(title) for title in ("Arguments", "Options")}
        self.groups["Options"].add_argument("-h", "--help", action="help", help="Show this help.")
        self.kinds: dict[str, Any] = {"--help": bool}
        self.places: list[str] = []

    def declare(self, parameter: inspect.Parameter) -> None:
        kind, spec = get_args(parameter.annotation)
        kind = get_args(kind)[0] if get_origin(kind) in (Union, UnionType) else kind  # X | None
        several, required = get_origin(kind) is list, parameter.default is parameter.empty
        settings = {"help": spec.help.replace("%", "%%"), "default": None if required else parameter.default}
        if isinstance(spec, Argument):
            nargs = ("+" if several else None) if required else ("*" if several else "?")
            self.groups["Arguments"].add_argument(parameter.name, metavar=spec.metavar, nargs=nargs, **settings)
            place = spec.metavar + "..." * several
            self.places.append(place if required else f"[{place}]")
            return
        if kind is bool:
            settings |= {"action": "store_true"}
        else:
            settings |= {"action": "append" if several else "store", "metavar": spec.metavar, "required": required}
            settings |= {"choices": get_args(kind)} if get_origin(kind) is Literal else {}
            settings |= {"type": kind} if kind in (int, float) else {}
        if spec.group not in self.groups:
            self.groups[spec.group] = self.add_argument_group(spec.group)
        flags = spec.flags or (flag(parameter.name),)
        self.groups[spec.group].add_argument(*flags, dest=parameter.name, **settings)
        self.kinds |= dict.fromkeys(flags, list if several else kind)

    def read(self, words: Sequence[str]) -> dict[str, Any]:
        self.usage = " ".join(["%(prog)s", *self.places, "[OPTIONS]"])
        return vars(self.parse_intermixed_args(list(self._joined(iter(words)))))

    def _joined(self, words: Iterator[str]) -> Iterator[str]:
        """An option and its value as one word, or argparse would take a value such as -0.6,0.8 for an option."""
        seen = set()
        for word in words:
            if word == "--":  # what follows are files, whatever they look like
                yield from (f"./{file}" if file.startswith("-") and file != "-" else file for file in words)
                return
            name, equals, value = word.partition("=")
            kind = self.kinds.get(name)
            if kind is None and name.startswith("--"):
                self.error(f"There is no option {name}.{nearest(name, list(self.kinds))}")
            if name in seen and kind not in (None, bool, list):
                self.error(f"{name} is given twice. Give it once, with commas between several names.")
            seen.add(name)
            if kind not in (None, bool):
                value = value if equals else next(words, "--")
                if value.partition("=")[0] in ("--", *self.kinds) or (not value and kind is not list):
                    self.error(f"{name} needs a value.")
                word = f"{name}={value}"
            yield word

    def error(self, message: str) -> NoReturn:
        sentence = message[0].upper() + message[1:] + "." * (message[-1] not in ".?")
        raise InputError(f"{sentence} See {self.prog} --help.")


def nearest(word: str, known: Sequence[str]) -> str:
    """' Did you mean x?', or nothing."""
    from difflib import get_close_matches

    guesses = [name for name in known if name.startswith(word)] or get_close_matches(word, known)
    return f" Did you mean {guesses[0]}?" if guesses else ""
