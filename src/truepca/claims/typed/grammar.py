"""The grammar of typed numbers, lists and matrices.

rows    = row {(";" | new line) row}
row     = sum {("," | space) sum}           "1 -2" is two numbers, and "1 - 2" is one
sum     = product {("+" | "-" | "±") product}
product = signed {["*" | "/"] signed}       "2√5", "(1, 2)/√5"; a list is scaled entry by entry
signed  = {"-" | "+"} atom ["ᵀ" | "²"]
atom    = decimal ["%"] | ("√" | "sqrt" | "diag") atom | "(" rows ")" | "[" rows "]"
"""

import os
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple, NoReturn, TypeAlias

from truepca.base import InputError
from truepca.claims.typed.number import UNSIGNED, ZERO, Number, combine, decimal, negate, root

LIMIT = 200_000  # characters
_DEEPEST = 20
_LONGEST_DIAGONAL = 20
_WRAPPED_WIDTH = 60  # NumPy breaks a list near column 75; nobody types a row of a bracketed matrix that long

SIGNS = str.maketrans("−–‐‑×·⋅÷⁄⟨⟩\u00a0\u2009\u202f", "----***//()   ")
_FRACTIONS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_TOKEN = re.compile(
    rf"(?P<space>[^\S\n]*)(?:(?P<number>{UNSIGNED}(?: ?%)?)|(?P<fraction>[{_FRACTIONS}])"
    r"|(?P<root>√|(?:np\.|math\.)?(?i:sqrt))|(?P<diag>(?:np\.)?diag)|(?P<turn>ᵀ|\^?T|['′])|(?P<square>²|\^2(?![\d.]))"
    r"|(?P<open>(?:(?:np\.)?array|c)?\(|[\[{])|(?P<close>(?:,\s*dtype=\w+)?\)|[\]}])|(?P<other>\S|\n)|$)"
)
_NAME = re.compile(r"(?:^|[,;\n])[^\S\n]{0,40}([^\W\d]\w{0,30}) ?(?:=|≈|<-|(?<=\d):(?=[^\n]{0,4000}\Z))")
_FILE_NAME = re.compile(rf"[^\d\n{_FRACTIONS}]+|[^\n]*\.(?![eE]\d)[A-Za-z][A-Za-z0-9]{{1,7}}")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}

Value: TypeAlias = "Number | list[Value]"


class _Token(NamedTuple):
    kind: str  # a group of _TOKEN, "end", or the character itself
    text: str
    start: int
    spaced: bool


def is_typed(source: object) -> bool:
    """Whether this is text to be read as it stands, and not the name of a file."""
    if not isinstance(source, str):
        return False
    return len(source) > 4096 or not (os.path.exists(source) or _FILE_NAME.fullmatch(source))  # noqa: PTH110


def parse_rows(text: str, *, decimal_mark: str | None = None) -> list[list[Number]]:
    """The rows of a typed matrix, which may differ in length. A list is one row."""
    _check_length(text)
    return _Parser(text, decimal_mark).matrix()


def parse_named(text: str, *, decimal_mark: str | None = None) -> list[tuple[str, list[Number]]]:
    """The lists in "a = 2 3 4, b = 4 5 7", each with its name. Text that does not name several gives none."""
    before, *parts = _NAME.split(text.strip())
    if before or len(parts) < 4:
        return []
    _check_length(text)
    named = []
    for name, body in zip(parts[::2], parts[1::2], strict=True):
        rows = parse_rows(body, decimal_mark=decimal_mark)
        if len(rows) > 1 and max(map(len, rows)) > 1:
            raise InputError(f"{name} is a table. Where several things are named, each should be one list.")
        named.append((unicodedata.normalize("NFKC", name), [number for row in rows for number in row]))
    return named


def _check_length(text: str) -> None:
    if len(text) > LIMIT:
        raise InputError(f"Typed text may have {LIMIT:,} characters, and this has {len(text):,}. Pass it as a file.")


def parse_number(text: str) -> Number | None:
    """The one number that a cell spells, or None."""
    number = decimal(text)
    if number is not None or not re.fullmatch(r"(?=.*\d)(?:[-+*/().%√ \deE]|sqrt){1,200}", text.translate(SIGNS)):
        return number
    try:
        rows = parse_rows(text)
    except InputError:
        return None
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else None


class _Parser:
    def __init__(self, text: str, decimal_mark: str | None) -> None:
        self.text = text
        self.decimal_mark = decimal_mark
        plain = text.translate(SIGNS)
        if decimal_mark == ",":
            plain = re.sub(r"(?<=\d),(?=\d)", ".", plain)
        name = _NAME.match(plain)
        self.tokens = [_token(match) for match in _TOKEN.finditer(plain, name.end() if name else 0)]
        self.position = 0
        self.brackets: list[_Token] = []

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def take(self) -> _Token:
        token = self.next
        self.position += token.kind != "end"
        return token

    def refuse(self, problem: str, token: _Token) -> NoReturn:
        start = max(self.text.rfind("\n", 0, token.start) + 1, token.start - 40)
        line = self.text[start : token.start + 30].partition("\n")[0]
        shown = "".join(character if character.isprintable() else " " for character in line)
        raise InputError(f"{problem[0].upper()}{problem[1:]}.\n  {shown}\n  {' ' * (token.start - start)}^")

    def matrix(self) -> list[list[Number]]:
        value = self.rows()
        if self.next.kind != "end":
            self.refuse("this bracket was never opened", self.next)
        while len(value) == 1 and isinstance(value[0], list):
            value = value[0]
        rows = value if any(isinstance(row, list) for row in value) else [value]
        numbers = [[entry for entry in row if isinstance(entry, Number)] for row in rows if isinstance(row, list)]
        if numbers != rows:
            self.refuse("the brackets do not make rows of numbers; write them as in 9 3; 3 4", self.tokens[0])
        return numbers

    def rows(self) -> list[Value]:
        rows: list[list[Value]] = []
        while True:
            while self.next.kind in (";", "\n"):
                self.take()
            if rows and self.next.kind in ("close", "end"):
                break
            rows.append(self.row())
        if len(rows) == 1:
            return rows[0]
        # Lines that hold bracketed rows add those rows, and not one more level.
        return [item for row in rows for item in (row if isinstance(row[0], list) else [row])]

    def row(self) -> list[Value]:
        row = [self.sum()]
        tight: _Token | None = None  # a comma between two digits
        loose = False
        while True:
            comma = self.take() if self.next.kind == "," else None
            while self.next.kind == "\n" and self.continues():
                self.take()
            if self.next.kind in (";", "\n", "close", "end"):
                break
            if comma is None and not self.next.spaced and self.tokens[self.position - 1].kind != "\n":
                self.refuse("a space, comma or operator is missing here", self.next)
            if comma and re.fullmatch(r"\d,\d", self.text[comma.start - 1 : comma.start + 2]):
                tight = comma
                loose |= bool(re.match(r"0\d", self.next.text))
            elif comma is None or self.next.spaced:
                loose = True
            row.append(self.sum())
        if tight and loose and self.decimal_mark is None:
            self.refuse("this comma may be part of a number; use a decimal point, and a space after a comma", tight)
        return row

    def continues(self) -> bool:
        """Whether the new line ahead only wraps a long list in brackets, as NumPy prints one."""
        if not self.brackets:
            return False
        line = self.text[self.text.rfind("\n", 0, self.next.start) + 1 : self.next.start]
        return len(self.brackets) > 1 or len(line) > _WRAPPED_WIDTH or line.rstrip().endswith(",")

    def sum(self) -> Value:
        value = self.product()
        while self.next.kind in ("+", "-", "±") and (not self.next.spaced or self.tokens[self.position + 1].spaced):
            operator, term = self.take(), self.product()
            both = [self.operate(sign, value, term, operator) for sign in operator.kind.replace("±", "+-")]
            value = both if len(both) > 1 else both[0]
        return value

    def product(self) -> Value:
        value = self.signed()
        divided = False
        while True:
            token = self.next
            if token.kind in ("*", "/"):
                divided = self.take().kind == "/"
                value = self.operate(token.kind, value, self.signed(), token)
            elif token.kind in ("root", "open") and not token.spaced and isinstance(value, Number):
                factor = self.atom()
                if divided and isinstance(factor, Number):
                    self.refuse("it is unclear whether this multiplies or divides; write 1/(2√2) or (1/2)√2", token)
                value = self.operate("*", value, factor, token)
            else:
                return value

    def signed(self) -> Value:
        token, negative = self.next, False
        while self.next.kind in ("+", "-"):
            negative ^= self.take().kind == "-"
        value = self.atom()
        if self.next.kind in ("turn", "square") and not self.next.spaced:
            mark = self.take()
            value = self.turned(value, mark) if mark.kind == "turn" else self.operate("*", value, value, mark)
        return self.each(negate, value, token) if negative else value

    def atom(self) -> Value:
        token = self.take()
        if token.kind == "number":
            return decimal(token.text) or self.refuse("this number is too long or too large", token)
        if token.kind == "fraction":
            return _Parser(unicodedata.normalize("NFKC", token.text), None).product()
        if token.kind not in ("root", "diag", "open"):
            self.refuse("a number belongs here, such as 0.25, 2/3, 1/√5, sqrt(5) or 94.3%", token)
        if len(self.brackets) == _DEEPEST:
            self.refuse(f"brackets and roots may be {_DEEPEST} deep", token)
        self.brackets.append(token)
        value = self.group(token) if token.kind == "open" else self.atom()
        self.brackets.pop()
        if token.kind == "diag":
            return self.diagonal(value, token)
        return self.each(root, value, token) if token.kind == "root" else value

    def turned(self, value: Value, token: _Token) -> Value:
        """The transpose. Whether one list is a row or a column is settled by what it is given as."""
        rows = [row for row in value if isinstance(row, list)] if isinstance(value, list) else []
        if rows and (rows != value or len(set(map(len, rows))) > 1):
            self.refuse("only rows of one length can be transposed", token)
        return [list(column) for column in zip(*rows, strict=True)] if rows else value

    def diagonal(self, value: Value, token: _Token) -> Value:
        if not isinstance(value, list) or len(value) > _LONGEST_DIAGONAL or len(self.brackets) > 0:
            self.refuse(f"diag stands by itself and takes up to {_LONGEST_DIAGONAL} numbers, as in diag(4, 1)", token)
        return [[entry if i == j else ZERO for j in range(len(value))] for i, entry in enumerate(value)]

    def group(self, opening: _Token) -> Value:
        items = self.rows()
        if not self.take().text.endswith(_CLOSERS[opening.text[-1]]):
            self.refuse("this bracket is never closed", opening)
        return items[0] if len(items) == 1 and opening.text[-1] == "(" else items

    def operate(self, operator: str, a: Value, b: Value, token: _Token) -> Value:
        if isinstance(b, Number) and (isinstance(a, Number) or operator in "*/"):
            return self.each(lambda entry: combine(operator, entry, b), a, token)
        if not isinstance(a, Number) or operator != "*":
            self.refuse("a list can only be multiplied or divided by one number", token)
        return self.each(lambda entry: combine(operator, a, entry), b, token)

    def each(self, function: Callable[[Number], Number], value: Value, token: _Token) -> Value:
        if isinstance(value, list):
            return [self.each(function, item, token) for item in value]
        try:
            return function(value)
        except ArithmeticError as error:
            self.refuse(str(error), token)


def _token(match: re.Match[str]) -> _Token:
    kind = match.lastgroup or "space"
    if kind == "space":
        return _Token("end", "", match.end(), True)
    return _Token(match[kind] if kind == "other" else kind, match[kind], match.start(kind), bool(match["space"]))
