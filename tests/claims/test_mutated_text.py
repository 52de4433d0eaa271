"""Whatever the text, a reader gives a result or an InputError."""

import contextlib
import random

import numpy as np
import pytest
from references import REFERENCE

from truepca.base import InputError
from truepca.claims import CLAIM_PIECES, is_typed, read_claim

PARTS = [
    *'0123456789 ,;.-+*/()[]|%√\n\t"e:=—\x00²٣',
    *[
        "sqrt",
        "1e308",
        "1e-999",
        "0.5",
        "PC1",
        "PC0",
        "Dim.2",
        "NA",
        "...",
        "[1] ",
        "Loadings:\n",
        "Eigenvalue",
        "\n\n",
    ],
    *["rsquare", "Proportion Var", "Cumulative", "component", "   ", "9" * 70],
]
SEEDS = [
    path.read_text(encoding="utf-8")[:1500]
    for pattern in ("printed.txt", "[elr]*.csv")
    for path in sorted(REFERENCE.glob(f"usarrests/outputs/*/{pattern}"))
] + ["9 3; 3 4", "(13 + √61)/2, 1/sqrt(5)", "[[1, 2], [3, 4]]/√5", "1\n.5 1\n.2 .3 1", "94.3%, 5.6%"] * 8


def mutated(rng):
    text = rng.choice(SEEDS) if rng.random() < 0.8 else ""
    for _ in range(rng.choice([1, 2, 5, 12])):
        at = rng.randrange(len(text) + 1)
        inserted = "".join(rng.choices(PARTS, k=rng.randrange(4)))
        text = text[:at] + inserted + text[at + rng.choice([0, 0, 1, 5, 60, 400]) :]
    return text


def read(name, text):
    if not is_typed(text):  # it would be taken for a path
        return
    with contextlib.suppress(InputError):
        claim = read_claim(**{name: text})
        for piece in [*claim.pieces.values(), *claim.repeats]:
            height, width = piece.values.shape
            assert piece.values.size and not np.isinf(piece.values).any()
            assert piece.tolerance.shape == (height, width) and (piece.tolerance >= 0).all()
            assert piece.rows is None or len(piece.rows) == height
            assert piece.columns is None or len(piece.columns) == width


@pytest.mark.parametrize("text", ["\n\n P.../0 NAPC0*\n5", "1PC1   \nrsquare\n\n0.0", "|  |a|\n|x| 1.0|\nb] .17|"])
def test_inputs_that_once_crashed(text):
    read("printout", text)


@pytest.mark.parametrize("seed", range(4))
def test_mutated_text(seed):
    rng = random.Random(seed)
    for _ in range(200):
        text = mutated(rng)
        read("printout", text)
        read(rng.choice(CLAIM_PIECES), text)
