"""A formula as plain text, LaTeX or MathML."""

import re
import unicodedata
from html import escape

from truepca.working.notation import Array, Quotient, Root, Rounded, Term

_LOWERED, _RAISED = "₀-₉ᵢⱼₖ", "⁰¹²³⁴-⁹⁻ᵀ"
_SYMBOL = re.compile(rf"(det|max|‖w‖|[0-9.]+| [+−] |  |[^ {_LOWERED}{_RAISED}]|)([{_LOWERED}]*)([{_RAISED}]*)")
_COMMANDS = {
    **{"λ": r"\lambda", "Σ": r"\sum", "·": r"\cdot", "×": r"\times", "⋯": r"\cdots", "−": "-", "±": r"\pm"},
    **{
        "≈": r"\approx",
        "≥": r"\geq",
        "‖w‖": r"\Vert w\Vert",
        "|": r"\vert",
        "%": r"\%",
        "det": r"\det",
        "max": r"\max",
    },
    **{"(": r"\left(", ")": r"\right)", " − ": " - ", "  ": r"\quad"},
}


def text(term: Term) -> str:
    match term:
        case str(plain) | Rounded(plain):
            return plain
        case Quotient(top, bottom):
            return f"{_grouped(top, ' /')}/{_grouped(bottom, ' /·−×', coefficient=True)}"
        case Root(of):
            return "√" + _grouped(of, " /·×²")
        case Array(rows):
            entries = [[text(entry) for entry in row] for row in rows]
            gap = ", " if any(" " in entry for row in entries for entry in row) else " "
            return f"[{'; '.join(gap.join(row) for row in entries)}]"
        case _:
            return "".join(map(text, term))


def _grouped(term: Term, looser: str, *, coefficient: bool = False) -> str:
    """In parentheses, if outside any it holds one of these signs, or is a product such as 2√5 under a bar."""
    whole = outside = text(term)
    while (fewer := re.sub(r"\([^()]*\)", "□", outside)) != outside:
        outside = fewer
    loose = any(sign in outside for sign in looser) or (coefficient and re.search(r".√|□.|[ⱼₖ].", outside))
    return f"({whole})" if loose else whole


def latex(term: Term) -> str:
    match term:
        case str(plain) | Rounded(plain):
            return "".join(_latex_symbol(*parts) for parts in _symbols(plain))
        case Quotient(top, bottom):
            return rf"\frac{{{latex(top)}}}{{{latex(bottom)}}}"
        case Root(of):
            return rf"\sqrt{{{latex(of)}}}"
        case Array(rows):
            body = r" \\ ".join(" & ".join(map(latex, row)) for row in rows)
            return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"
        case _:
            return "".join(map(latex, term))


def _latex_symbol(base: str, below: str, above: str) -> str:
    command = _COMMANDS.get(base, base)
    scripts = (f"_{{{below}}}" if below else "") + (f"^{{{above.replace('−', '-')}}}" if above else "")
    if base == ",":
        return ", "
    if base and base in "=≈±≥·×":
        return f" {command} "
    return command + (scripts or " " * (len(command) > 1 and command[-1].isalpha()))


def mathml(term: Term) -> str:
    return f'<math displaystyle="true">{_row(term)}</math>'


def _row(term: Term) -> str:
    elements: list[str] = []
    _append(term, elements)
    for i in reversed(range(len(elements) - 1)):
        if elements[i] == _element("−"):  # so that a line never breaks after a number's sign
            elements[i : i + 2] = [f"<mrow>{elements[i]}{elements[i + 1]}</mrow>"]
    return f"<mrow>{''.join(elements)}</mrow>"


def _append(term: Term, elements: list[str]) -> None:
    match term:
        case str(plain) | Rounded(plain):
            for base, below, above in _symbols(plain):
                element = _element(base) if base or not elements else elements.pop()
                if base == ")" and (opening := _last_opening(elements)) is not None:
                    # Brackets stretch to the height of their own row, so each pair gets one.
                    element, elements[opening:] = f"<mrow>{''.join(elements[opening:])}{element}</mrow>", []
                element = f"<msub>{element}{_row(below)}</msub>" if below else element
                elements.append(f"<msup>{element}{_row(above)}</msup>" if above else element)
        case Quotient(top, bottom):
            elements.append(f"<mfrac>{_row(top)}{_row(bottom)}</mfrac>")
        case Root(of):
            elements.append(f"<msqrt>{_row(of)}</msqrt>")
        case Array(rows):
            body = "".join(f"<mtr>{''.join(f'<mtd>{_row(entry)}</mtd>' for entry in row)}</mtr>" for row in rows)
            elements.append(f"<mrow><mo>(</mo><mtable>{body}</mtable><mo>)</mo></mrow>")
        case _:
            for part in term:
                _append(part, elements)


def _last_opening(elements: list[str]) -> int | None:
    return next((i for i in reversed(range(len(elements))) if elements[i] == "<mo>(</mo>"), None)


def _element(symbol: str) -> str:
    if symbol.isspace():
        return '<mspace width="1em"></mspace>'
    tag = "mn" if symbol[:1].isdigit() else "mi" if symbol.strip("‖").isalpha() and symbol != "Σ" else "mo"
    sign = ' form="prefix"' if symbol == "−" else ""  # a subtraction comes with spaces
    return f"<{tag}{sign}>{escape(symbol.strip())}</{tag}>"


def _symbols(plain: str) -> list[tuple[str, str, str]]:
    """Each symbol with its subscript and superscript, those in ordinary characters."""
    found = (parts for parts in _SYMBOL.findall(plain) if any(parts))
    return [
        (base, unicodedata.normalize("NFKC", below), unicodedata.normalize("NFKC", above))
        for base, below, above in found
    ]
