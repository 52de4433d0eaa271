"""Tables with a known spectrum, and PCA in high-precision arithmetic."""

import mpmath as mp
import numpy as np


def planted(n, p, eigenvalues, seed=0):
    """A centered table whose covariance matrix has these eigenvalues (then zeros), and its eigenvectors."""
    rng, r = np.random.default_rng(seed), len(eigenvalues)
    left = np.linalg.qr(np.column_stack([np.ones(n), rng.standard_normal((n, r))]))[0][:, 1:]
    right = np.linalg.qr(rng.standard_normal((p, r)))[0]
    return (left * np.sqrt(np.asarray(eigenvalues) * (n - 1))) @ right.T, right


def exact_eigenvalues(x, scale, digits=120):
    """The eigenvalues for the stored values, largest first."""
    with mp.workdps(digits):
        columns = []
        for column in np.asarray(x).T.tolist():
            mean = mp.fsum(column) / len(column)
            centered = [mp.mpf(value) - mean for value in column]
            size = mp.sqrt(mp.fdot(centered, centered) if scale else len(column) - 1)
            columns.append([value / size for value in centered])
        side = columns if len(columns) <= len(x) else list(zip(*columns, strict=True))
        values = mp.eigsy(mp.matrix([[mp.fdot(a, b) for a in side] for b in side]), eigvals_only=True)
        return np.array(sorted((float(value) for value in values), reverse=True))[: len(x) - 1]


def by_svd(x, scale):
    """Eigenvalues, signed loadings and the prepared table, by the textbook route."""
    z = np.asarray(x, dtype=float)
    for _ in range(2):
        z = z - z.mean(axis=0)
    z = z / z.std(axis=0, ddof=1) if scale else z
    _, sigma, rows = np.linalg.svd(z, full_matrices=False)
    rows *= np.sign(rows[np.arange(len(rows)), np.abs(rows).argmax(axis=1)])[:, None]
    return sigma[: len(z) - 1] ** 2 / (len(z) - 1), rows[: len(z) - 1].T, z
