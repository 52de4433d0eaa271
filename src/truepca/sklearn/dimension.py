"""The number of components with the most evidence, by Minka's Laplace approximation for probabilistic PCA."""

from math import lgamma, log, pi

import numpy as np

from truepca.base import Floats


def most_likely(spectrum: Floats, n: int) -> int:
    """Return that number from all p eigenvalues, largest first. It is below p, and at least 1 if there is a choice."""
    p, rank = len(spectrum), int(np.count_nonzero(spectrum))
    if rank < p or p == 1:
        return min(rank, p - 1)  # a model with no noise left is infinitely likely
    values = spectrum / spectrum[0]
    evidence, prior, gaps, among_kept = [], 0.0, 0.0, 0.0
    with np.errstate(divide="ignore", invalid="ignore"):  # tied eigenvalues
        for k in range(1, p):
            kept, last, noise = values[:k], values[k - 1], values[k:].mean()
            prior += lgamma((p - k + 1) / 2) - (p - k + 1) / 2 * log(pi) - log(2)
            likelihood = -n / 2 * (np.log(kept).sum() + (p - k) * log(noise))
            # The log determinant of the Hessian has a term for each pair i < j of which i is kept.
            gaps += np.log(last - values[k:]).sum()
            among_kept += np.log(1 / last - 1 / kept[:-1]).sum()
            pairs = p * k - k * (k + 1) / 2
            hessian = gaps + among_kept + (p - k) * np.log(1 / noise - 1 / kept).sum() + pairs * log(n)
            evidence.append(prior + likelihood + (pairs + k) / 2 * log(2 * pi) - hessian / 2 - k / 2 * log(n))
    return 1 + int(np.argmax(np.nan_to_num(evidence, nan=-np.inf)))
