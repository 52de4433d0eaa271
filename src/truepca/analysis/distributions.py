"""Quantiles of Student's t, Fisher's F and weighted means of chi-squares.

The default screen needs them, and importing scipy.special takes longer than the whole of a small run. So they are
approximated here. The errors stated below were measured against SciPy, and the tests hold them.
"""

from math import copysign, erfc, expm1, log, sqrt

import numpy as np

from truepca.base import Floats

TILT_RANGE, BISECTIONS = (-15.0, 32.0), 45  # The range of −log(1 − tilt), which so many halvings fix to 1e-12.


def student_t_975(dof: Floats) -> Floats:
    """Return the 97.5% point of Student's t, by its Cornish-Fisher series.

    It is 0.8% low at 2 degrees of freedom, and within 0.02% from 5 on.
    """
    return 1.959964 + 2.3723 / dof + 2.8225 / dof**2 + 2.5558 / dof**3 + 1.5895 / dof**4


def f_quantile(numerator_dof: float, denominator_dof: float, chance: float) -> float:
    """Return the value that Fisher's F exceeds with this chance.

    For chances from 0.005 to 1e-8 it errs only upward: by at most 1.6% from 30 degrees of freedom in the
    denominator, 2.6% at 10, 6% at 5 and 11% at 3.
    """
    beta = beta_quantile(numerator_dof, numerator_dof + denominator_dof, chance)
    return beta / (1 - beta) * denominator_dof / numerator_dof


def beta_quantile(part_dof: float, total_dof: float, chance: float) -> float:
    """Return the share of a chi-square on `total_dof` that `part_dof` of its terms exceed with this chance.

    For chances from 0.005 to 1e-8 it is at most 1.3% high, and never noticeably low.
    """
    return weighted_mean_quantile(np.ones(1), np.array([part_dof]), total_dof, chance)


def weighted_mean_quantile(values: Floats, copies: Floats, total_dof: float, chance: float) -> float:
    """Return what Σ value·g² / Σ g² exceeds with this chance, for `total_dof` independent normal variables g.

    Each value belongs to `copies` of the g, and the remaining g have the value 0.

    This is Barndorff-Nielsen's saddlepoint approximation, which keeps its accuracy far out in the tail. Tilting the g
    toward the large values raises the mean and lowers its chance, so the bisection is over that tilt.
    """
    largest = float(values.max())
    values = np.append(values / largest, 0.0)
    copies = np.append(copies, max(total_dof - copies.sum(), 0.0))
    (low, high), mean = TILT_RANGE, 1.0
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        tilt = -expm1(-middle)
        weights = copies / (1 - tilt * values)
        mean = float(weights @ values / weights.sum())
        steps = tilt * (values - mean) / (1 - tilt * mean)
        r = copysign(sqrt(max(float(copies @ np.log1p(-steps)), 0.0)), tilt)
        u = copysign(sqrt(copies @ (steps / (1 - steps)) ** 2 / 2), tilt)
        if r * u == 0 or _normal_tail(r + log(u / r) / r) > chance:
            low = middle
        else:
            high = middle
    return mean * largest


def _normal_tail(x: float) -> float:
    return erfc(x / sqrt(2)) / 2
