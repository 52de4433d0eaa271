"""Take off what stands before the lines of a paste: quotation marks, comment signs, line numbers and a log's stamps."""

import re

from truepca.tables.numerals import counts_up

_COMMENT_SIGN = re.compile(r"(?m)^[ \t]*(?:#' *#*|#+>?|//+|/\*|%%?(?=  | [\w.]{1,40} =))")
_LINE_NUMBER = re.compile(r" *(\d{1,6})(?:[\t ]|[:|] ?|$)")
_LOG_STAMP = re.compile(
    r"(?m)^\[?(?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(?:[.,]\d+)?Z?\]?"
    r"(?:[ |:-]{1,5}\[?(?:INFO|DEBUG)\]?(?: -|:| \|)?)? ?"
    r"|^(?:INFO|DEBUG):[\w.]{1,80}:|^\[INFO\] ?"
)
# knitr and loggers start each line of output with a mark of the user's choice, such as R> or [out].
_MARKED_LINES = re.compile(r"(?m)^( *(?:[A-Za-z]{1,8}[>|]|\[[A-Za-z]{1,12}\]|[-=~:]>+|;+|--|!))(?= |$).*(?:\n\1.*){2,}")
_FEWEST_NUMBERED_LINES = 3


def without_margins(text: str) -> str:
    """Return the text without them. The columns stay under one another."""
    text = _LOG_STAMP.sub("", _without_line_numbers(text))
    margin = re.match(r"\s*?^( *(?:> ?)*>| *\*(?= ))", text, re.MULTILINE)
    if margin and all(line.startswith(margin[1]) for line in text.split("\n") if line.strip()):
        text = re.sub(rf"(?m)^{re.escape(margin[1])}", "", text)
    text = re.sub(r"(?m)(?:^>.*\n?)+", _unquoted, text)
    text = _MARKED_LINES.sub(_unmarked, text)
    return _COMMENT_SIGN.sub(lambda sign: " " * len(sign[0]), text)


def _without_line_numbers(text: str) -> str:
    """Return the text without a count of its lines. The numbers of a table's rows would leave out its headings."""
    lines = text.strip("\n").split("\n")
    numbers = [number for line in lines if (number := _LINE_NUMBER.match(line))]
    if len(numbers) < max(len(lines), _FEWEST_NUMBERED_LINES) or all(re.search(r"[.,]\d", line) for line in lines):
        return text
    if not counts_up([str(int(number[1]) - int(numbers[0][1])) for number in numbers]):
        return text
    return "\n".join(line[number.end() :] for line, number in zip(lines, numbers, strict=True))


def _unquoted(lines: re.Match[str]) -> str:
    """Return lines that start with > without that sign, if they hold rows of numbers and so are not R's prompts."""
    return re.sub(r"(?m)^(?:> ?)*>", "", lines[0]) if _holds_rows(lines[0]) else lines[0]


def _unmarked(lines: re.Match[str]) -> str:
    """Return lines that all start with one mark without it, if they hold rows of numbers."""
    return re.sub(rf"(?m)^{re.escape(lines[1])}", "", lines[0]) if _holds_rows(lines[0]) else lines[0]


def _holds_rows(lines: str) -> bool:
    return len(re.findall(r"(?m)^[^\n(=]*\.\d+%?\s*$", lines)) > 1
