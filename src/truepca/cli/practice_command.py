"""`truepca practice` sets new problems. In a terminal it takes the answers, and elsewhere it prints the problems."""

import re
import sys
from collections.abc import Sequence

import click

from truepca.api import practice as api
from truepca.base import InputError
from truepca.base import count as counted
from truepca.cli.console import show, tell
from truepca.cli.exit_status import ExitStatus
from truepca.cli.grouped_command import GroupedCommand
from truepca.cli.option_groups import OptionGroup, SingleOption, Switch
from truepca.present.document import Paragraph
from truepca.present.json_output import dumps
from truepca.present.terminal import render

_ON_A_WORKSHEET = 9  # one of each topic

PROBLEMS = OptionGroup(
    "The problems",
    [
        SingleOption(
            "--topic",
            "NAME",
            "One of proportion, components, eigenvalue, score, unknown, reconstruction, correlation, regression, and "
            "error (find a student's slip). By default, each in turn.",
        ),
        SingleOption("--seed", "N", "Set the same problems again. By default, they are new.", type=int),
        SingleOption("--count", "N", f"How many to set: 1, or {_ON_A_WORKSHEET} on a worksheet.", type=int),
        SingleOption(
            "--answer",
            "A,B",
            "Mark these choices, one for each problem.",
            needs=["--seed"],
            excludes=["--json", "--markdown", "--report"],
        ),
    ],
)
OUTPUT = OptionGroup(
    "Output",
    [
        Switch("--solutions", "Print each problem with its solution, and ask nothing."),
        Switch("--markdown", "Print Markdown with LaTeX instead of text.", excludes=["--json"]),
        Switch("--json", "Print JSON, with the answers, instead of text."),
        SingleOption("--report", "OUT.html", "Write a worksheet, with the solutions folded away."),
    ],
)


@click.command(
    cls=GroupedCommand,
    groups=[PROBLEMS, OUTPUT],
    examples=["--count 5", "--topic score --seed 7 --answer B", "--report worksheet.html"],
)
def practice(
    topic: str | None,
    seed: int | None,
    count: int | None,
    answer: str | None,
    solutions: bool,
    markdown: bool,
    json: bool,
    report: str | None,
) -> ExitStatus:
    """Set new problems with five choices, whose wrong choices come from real mistakes.

    In a terminal, it takes your answer, names any slip and shows the working.
    """
    letters = None if answer is None else re.findall(r"[^\s,]", answer)
    if count is None:
        count = _ON_A_WORKSHEET if report else len(letters or "A")
    if letters is not None and len(letters) != count:
        raise InputError(f"--answer has {counted(len(letters), 'letter')} for {counted(count, 'problem')}.")
    problems = api.practice(topic, seed=seed, count=count)
    # This loads SymPy, which is slow, so it waits until the options have been accepted.
    from truepca.present.steps.practice_layout import question_fields, question_parts, solution_parts

    again = f"truepca practice{f' --topic {topic}' if topic else ''} --seed {problems.seed} --count {count}"
    if report is not None:
        from truepca.present.report import write_worksheet

        tell(f"Wrote {write_worksheet(problems.problems, report, command=again)}.")
    if json:
        show(dumps({"seed": problems.seed, "problems": [question_fields(problem) for problem in problems]}))
    elif markdown:
        show(problems.markdown(solutions=solutions).rstrip())
    elif letters or (sys.stdin.isatty() and sys.stdout.isatty() and not (solutions or report)):
        return _quiz(problems, letters, again)
    elif solutions:
        for number, problem in enumerate(problems, 1):
            show(render([*question_parts(problem, number), *solution_parts(problem, every_choice=True)]) + "\n")
    elif report is None:
        show(f"{problems}\n\nTo answer, add --answer and your letters to:\n  {again}")
    return ExitStatus.SUCCESS


def _quiz(problems: api.Practice, letters: Sequence[str] | None, again: str) -> ExitStatus:
    """Show each problem, mark the letter given for it or else ask for one, and show the working."""
    from truepca.present.steps.practice_layout import question_parts, solution_parts

    for problem, letter in zip(problems, letters or (), strict=False):
        problem.choice(letter)  # A bad letter is refused before anything is shown.
    marks = []
    for number, problem in enumerate(problems, 1):
        show(render(question_parts(problem, number)) + "\n")
        reply = letters[number - 1] if letters else _ask([choice.letter for choice in problem.choices])
        if not reply:
            break
        choice = problem.choice(reply)
        marks.append(choice.letter == problem.answer)
        feedback = Paragraph(f"({choice.letter}) {choice.feedback}")
        show(render([feedback, *solution_parts(problem, every_choice=False)]) + "\n")
        if not letters and number < len(problems.problems) and _ask([], "Enter goes on, and Q stops") is None:
            break
    show(f"You got {sum(marks)} of {len(marks)} right. To set the same problems again:\n  {again}")
    return ExitStatus.WRONG_RESULT if letters and not all(marks) else ExitStatus.SUCCESS


def _ask(letters: Sequence[str], prompt: str = "Your answer, A to E, or Q to stop") -> str | None:
    """Return one of the letters, or any reply if there are none to choose from, or None if the student stops."""
    while True:
        try:
            reply = input(f"{prompt}: ").strip(" ().").upper()
        except EOFError:
            reply = "Q"
        if reply == "Q" or reply in letters or not letters:
            show("")
            return None if reply == "Q" else reply
