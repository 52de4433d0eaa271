"""A document as a fragment of HTML. It sets no colors, so it suits light and dark notebooks alike."""

from collections.abc import Iterable, Sequence
from html import escape

from truepca.present.document import Bar, Facts, Grid, Heading, Items, Paragraph, Part, Verbatim


def render(parts: Iterable[Part]) -> str:
    # The two classes keep MathJax 2 and 3 from reading a name such as $x$ as a formula.
    return f'<div class="truepca tex2jax_ignore mathjax_ignore">{"".join(map(_html, parts))}</div>'


def _html(part: Part) -> str:
    match part:
        case Heading(text):
            return f"<h4>{_text(text)}</h4>"
        case Paragraph(text):
            return f"<p>{_text(text)}</p>"
        case Verbatim(text):
            return f"<pre>{_text(text)}</pre>"
        case Items(texts):
            return f"<ul>{''.join(f'<li>{_text(text)}</li>' for text in texts)}</ul>"
        case Facts(pairs):
            return _html(Grid(["", ""], pairs, labels=2))
        case Grid(header, rows, note, labels):
            head = f"<thead>{_row(header, labels, 'th')}</thead>" if any(header) else ""
            body = "".join(_row(row, labels, "td") for row in rows)
            return f"<table>{head}<tbody>{body}</tbody></table>" + (_html(Paragraph(note)) if note else "")


def _row(entries: Sequence[str | Bar], labels: int, tag: str) -> str:
    cells = (
        _cell(entry, "th" if i == 0 else tag, "left" if i < labels else "right") for i, entry in enumerate(entries)
    )
    return f"<tr>{''.join(cells)}</tr>"


def _cell(entry: str | Bar, tag: str, side: str) -> str:
    if isinstance(entry, Bar):
        return f'<td><div style="width:{10 * entry.fraction:.2f}em;height:.8em;background:currentColor"></div></td>'
    return f'<{tag} style="text-align:{side}">{_text(entry)}</{tag}>'


def _text(text: str) -> str:
    """Escaped for HTML, and for the notebooks that look for formulas whatever the class says."""
    return escape(text).replace("$", "<span>$</span>")
