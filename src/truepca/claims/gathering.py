"""Gather the pieces from every source into one claim."""

import os
from dataclasses import replace
from typing import Any

from truepca.base import InputError, listing
from truepca.claims import words
from truepca.claims.claim import PIECES, Claim, Piece, Program
from truepca.claims.models import read_model
from truepca.claims.pieces import Reading, cut
from truepca.claims.printed.matrix import file_name, located
from truepca.claims.printed.sources import read_tables
from truepca.claims.printouts import read_printed
from truepca.tables import ReadOptions


def read_claim(*, model: Any = None, printout: Any = None, options: ReadOptions | None = None, **given: Any) -> Claim:
    """Read each piece in PIECES that is not None, then the model and the printout.

    A piece given by name comes first. The same piece found anywhere else becomes one of the claim's `repeats`.
    """
    if unknown := set(given).difference(PIECES):
        raise TypeError(f"unknown pieces: {listing(sorted(unknown))}")
    parts = [_read_named(name, source, options) for name, source in given.items() if source is not None]
    if model is not None:
        parts.append(read_model(model))
    if printout is not None:
        with located("the printout", printout):
            parts.append(read_printed(_text(printout, options), options.decimal if options else None))
    first: dict[str, Any] = {name: piece for part in parts for name, piece in part.pieces.items()}
    repeats = []
    for piece in sorted(
        (piece for part in parts for piece in part.repeats), key=lambda piece: "rotated" in piece.marks
    ):
        if first.setdefault(piece.name, piece) is not piece:
            repeats.append(piece)
    return Claim(
        **first,
        repeats=tuple(repeats),
        program=next((Program(part.program) for part in reversed(parts) if part.program), None),
        scale=next((part.scale for part in parts if part.scale is not None), None),
        n=next((part.n for part in parts if part.n is not None), None),
        read=tuple(line for part in parts for line in part.read),
        unread=tuple(line for part in parts for line in part.unread),
    )


def read_piece(name: str, source: Any, options: ReadOptions | None = None) -> Piece:
    """One piece by itself. Under a name that is not in PIECES, such as "data", the table is taken as it stands."""
    pieces = _read(name, source, options)[0].pieces
    return next((piece for piece in pieces if piece.name == name), pieces[0])


def options_for_pieces(options: ReadOptions | None, data: Any) -> ReadOptions | None:
    """Beside a data file, the line of the header and the sheet are that file's alone."""
    return replace(options, header=None, sheet=None) if options and file_name(data) else options


for_pieces = options_for_pieces


def _read_named(name: str, source: Any, options: ReadOptions | None) -> Claim:
    reading, labels = _read(name, source, options)
    own = next((piece for piece in reading.pieces if piece.name == name), None)
    origin = reading.pieces[0].origin
    found = listing(dict.fromkeys(piece.name for piece in reading.pieces))
    claim = Claim(
        repeats=tuple(piece for piece in reading.pieces if piece is not own),
        program=words.program(labels),
        read=() if reading.pieces == [own] else (f"{origin}: {found}",),
        unread=(f"{origin}: {listing(reading.unread)}",) if reading.unread else (),
    )
    return replace(claim, **{name: own})  # type: ignore[arg-type]


def _read(name: str, source: Any, options: ReadOptions | None) -> tuple[Reading, str]:
    """The pieces in a source, and its labels as one text."""
    what = f"the {name.replace('_', ' ')}"
    with located(what, source):
        tables = read_tables(source, options)
        fitting = [table for table in tables if words.subject(table.title) == name] or tables
        if len(fitting) > 1:
            raise InputError(f"It holds {len(tables)} tables. Give just one, or give the whole as the printout.")
        table = fitting[0]
        reading = cut(table, name, os.path.basename(file_name(source) or what))  # noqa: PTH119
        if not reading.pieces:
            raise InputError("There are no numbers in it.")
    reading.unread += [*table.ignored, *(other.title or "another table" for other in tables if other is not table)]
    return reading, " ".join([table.title, *(table.columns or ())[:20], *(table.rows or ())[:20]])


def _text(printout: Any, options: ReadOptions | None) -> str:
    if not isinstance(printout, str | os.PathLike):
        raise InputError(f"It should be text or the path of a file, and is a {type(printout).__name__}.")
    if file_name(printout) is None:
        return str(printout)
    from truepca.claims.grid import read_text

    return read_text(printout, options or ReadOptions())
