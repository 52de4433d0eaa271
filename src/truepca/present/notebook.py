"""A document as a fragment of HTML. It sets no colors, so it suits light and dark notebooks alike."""

from collections.abc import Iterable, Sequence
from html import escape

from truepca.present.document import Bar, Facts, Grid, Heading, Items, Paragraph, Part, Verbatim

BAR_EMS = 10


def render(parts: Iterable[Part]) -> str:
    """Return the parts as one element."""
    # The last two classes keep MathJax 2 and 3 from reading a name such as $x$ as a formula.
    return f'<div class="truepca tex2jax_ignore mathjax_ignore">{"".join(map(_html, parts))}</div>'


def _html(part: Part) -> str:
    match part:
        case Heading(text):
            return f"<h4>{_escaped(text)}</h4>"
        case Paragraph(text):
            return f"<p>{_escaped(text)}</p>"
        case Verbatim(text):
            return f"<pre>{_escaped(text)}</pre>"
        case Items(texts):
            items = "".join(f"<li>{_escaped(text)}</li>" for text in texts)
            return f"<ul>{items}</ul>"
        case Facts(pairs):
            return _table(Grid(["", ""], pairs, labels=2))
        case Grid():
            return _table(part)


def _table(grid: Grid) -> str:
    head = f"<thead>{_row(grid.header, grid.labels, 'th')}</thead>" if any(grid.header) else ""
    body = "".join(_row(row, grid.labels, "td") for row in grid.rows)
    note = _html(Paragraph(grid.note)) if grid.note else ""
    return f"<table>{head}<tbody>{body}</tbody></table>{note}"


def _row(entries: Sequence[str | Bar], labels: int, tag: str) -> str:
    """Return a row whose first entry is its heading, and whose first `labels` entries are set left."""
    cells = []
    for i, entry in enumerate(entries):
        side = "left" if i < labels else "right"
        cells.append(_cell(entry, "th" if i == 0 else tag, side))
    return f"<tr>{''.join(cells)}</tr>"


def _cell(entry: str | Bar, tag: str, side: str) -> str:
    if isinstance(entry, Bar):
        length = BAR_EMS * entry.fraction
        return f'<td><div style="width:{length:.2f}em;height:.8em;background:currentColor"></div></td>'
    return f'<{tag} style="text-align:{side}">{_escaped(entry)}</{tag}>'


def _escaped(text: str) -> str:
    """Return the text escaped for HTML, and for the notebooks that look for formulas whatever the class says."""
    return escape(text).replace("$", "<span>$</span>")
