"""How a result differs from truepca's without being wrong, and what else its reader should know."""

from collections.abc import Collection, Iterator

import numpy as np

from truepca.auditing.findings import evidence
from truepca.auditing.outcome import Convention
from truepca.auditing.trial import Custom, Match, Trial
from truepca.auditing.wording import named
from truepca.base import Notice, count, listing
from truepca.model.notices import about_columns


def conventions(found: Trial, checked: Collection[str]) -> Iterator[Convention]:
    sound = {piece: match for piece, match in found.matches.items() if match.misfit.n_far <= 1}
    if found.sample.independent:
        yield from _signs(found, sound)
    seen: dict[tuple[Custom, str], list[str]] = {}
    for move in found.moves:
        if isinstance(move.rule, Custom) and move.rule.reported and (move.piece in sound or (sound and not move.piece)):
            seen.setdefault((move.rule, move.note or move.rule.cause), []).append(move.piece)
    for (rule, message), pieces in seen.items():
        where = named(dict.fromkeys(filter(None, pieces)))
        yield Convention(
            rule.code, f"{where.capitalize()}: {message[0].lower()}{message[1:]}" if where else message, rule.programs
        )
    yield from _layout(found, {piece: match for piece, match in sound.items() if piece in checked})


def _signs(found: Trial, sound: dict[str, Match]) -> Iterator[Convention]:
    match = sound.get("loadings") or sound.get("scores")
    if match is None or found.basis.rotated or match.faulty or found.spectrum.vector_slack is not None:
        return
    groups, order = found.spectrum.groups, found.vector_order[: match.shown.k]
    tied = (np.bincount(groups)[groups[order]] > 1) | (order >= found.spectrum.vectors.shape[1])
    if flipped := [match.shown.columns[j] for j in np.flatnonzero((match.trial.signs < 0) & ~tied).tolist()]:
        message = f"The sign of {listing(flipped)} is opposite to truepca's, which makes each largest loading positive."
        yield Convention("signs", f"{message} A component's sign is arbitrary, and programs differ in it.")
    if tied.any():
        names = listing(match.shown.columns[j] for j in np.flatnonzero(tied).tolist())
        yield Convention(
            "tied-basis", f"Equal or zero eigenvalues leave the directions of {names} open; any basis is right."
        )


def _layout(found: Trial, matches: dict[str, Match]) -> Iterator[Convention]:
    shown = {piece: match.shown for piece, match in matches.items()}
    if turned := [name for name, piece in shown.items() if "in-rows" in piece.marks]:
        message = f"The {listing(turned)} have the components in rows, where truepca has them in columns."
        yield Convention("components-in-rows", message, ("scikit-learn", "NumPy's svd"))
    if moved := [name for name, piece in shown.items() if piece.reordered]:
        yield Convention("reordered", f"Labels in another order were matched by name in the {named(moved)}.")
    if "loadings" in shown and (blanks := shown["loadings"].values.size - shown["loadings"].size):
        message = f"The loadings leave {count(blanks, 'cell')} blank or out. A blank is only checked to be small."
        yield Convention("blanks", message, ("princomp", "psych", "SPSS"))
    if "sdev" in shown:
        message = "Standard deviations are given, which are the square roots of the eigenvalues."
        yield Convention("standard-deviations", message, ("prcomp", "princomp"))
    if "cumulative" in shown:
        yield Convention("cumulative", "The cumulative proportions are running totals of the proportions.")
    rows = found.case.subjects.get("scores")
    if "scores" in shown and rows is not None and len(rows.lines) < len(rows.rows):
        yield Convention("some-rows", f"The scores cover {len(rows.lines):,} of the {len(rows.rows):,} rows.")


def notices(found: Trial, right: Trial) -> Iterator[Notice]:
    sample = right.sample
    yield from (notice for notice in sample.notices if notice.code not in ("tied-eigenvalues", "dominant-variable"))
    if not right.scale and sample.sd is not None and sample.independent:
        yield from about_columns(sample.variables, np.ones(sample.p, dtype=bool), sample.sd.value**2)
    for piece, match in found.matches.items():
        if match.misfit.n_off and not match.misfit.n_far and not match.faulty:
            slips = [
                f"{entry.place} is {entry.claimed:z.{entry.decimals}f} for {entry.expected:z.{entry.decimals}f}"
                for entry in evidence(match.misfit, 3)
            ]
            more = f", among {match.misfit.n_off:,} such" if match.misfit.n_off > len(slips) else ""
            message = f"In the {named([piece])}, a last digit is off, as truncating or working by hand leaves it"
            yield Notice("last-digit", f"{message}: {listing(slips)}{more}.")
    spectrum, k = right.spectrum, right.case.k
    faint = np.flatnonzero(spectrum.values.value[:k] < 100 * spectrum.noise)
    if len(faint) and spectrum.noise and not any(notice.code == "null-components" for notice in sample.notices):
        message = (
            f"From PC{faint[0] + 1} on, the variances are too small beside PC1's to be checked to the digits shown."
        )
        yield Notice("below-rounding", message)
    if (
        sample.rows is not None
        and not sample.rows.copyable
        and any(rule.code == "unexplained" for rule, _ in found.mistakes)
    ):
        message = "The table is too large to copy, so filled gaps, extra columns and transposing were not replayed."
        yield Notice("replays-skipped", message)
