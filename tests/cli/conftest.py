import json
import re
from typing import NamedTuple

import pytest

from truepca.cli import invoke
from truepca.cli.root_command import COMMANDS, ROOT


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


def unknown_flags(printed, words):
    """Returns the flags that were printed, and belong neither to the command nor to another that the text names."""
    if not words or words[0] not in COMMANDS or words[0] == "explain":
        return set()
    commands = {words[0], *re.findall(rf"truepca\s+({'|'.join(COMMANDS)})\b", printed)}
    known = {flag for name in commands for option in ROOT.get_command(None, name).params for flag in option.opts}
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", printed)) - known - set(map(str, words))


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in an empty folder, at 80 columns. Any flag that it advises must exist."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def cli(*words):
        ran = Ran(invoke([str(word) for word in words]), *capsys.readouterr())
        assert not unknown_flags(ran.out + ran.err, words), ran
        return ran

    return cli
