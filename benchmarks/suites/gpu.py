"""float32 tensors on a GPU, against scikit-learn's array API solvers and `torch.pca_lowrank`.

It needs PyTorch with CUDA, and is skipped without.
"""

import os
import sys
from functools import partial
from importlib.util import find_spec

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads this when it is imported.
if not find_spec("torch") or not __import__("torch").cuda.is_available():
    print("Skipped: PyTorch finds no GPU.")
    sys.exit()

import sklearn.decomposition
import torch

import truepca.sklearn
from benchmarks.measure import race, show

CASES = [  # rows, columns and components
    (10_000, 100, 10),
    (10_000_000, 20, 20),
    (1_000_000, 384, 64),
    (1_000_000, 768, 128),
    (200_000, 1_536, 256),
    (100_000, 2_000, 50),
    (200_000, 4_096, 50),
    (20_000, 20_000, 20),
    (1_000, 200_000, 10),
]
ACCURATE = 1e-3  # the relative error of an eigenvalue, within which a peer counts as right


def table(n, p):
    """Rows around a common direction, with variances near 1/j along up to 2,000 random axes, and some noise."""
    draw = partial(torch.randn, device="cuda", generator=torch.Generator("cuda").manual_seed(0))
    r = min(n, p, 2000)
    axes = torch.linalg.qr(draw(p, r))[0].T / torch.arange(1, r + 1, device="cuda")[:, None].sqrt()
    return draw(n, r) @ axes + (0.1 * draw(n, p) + draw(p)) / p**0.5


def reference(x, k):
    z = x.double()
    z -= z.mean(dim=0)
    return torch.linalg.eigvalsh(z.T @ z if len(z) > z.shape[1] else z @ z.T).flip(0)[:k] / (len(z) - 1)


def by_estimator(estimator, x):
    """Each contender fits and scores the rows, and returns the variances."""
    estimator.fit_transform(x)
    return estimator.explained_variance_


def by_pca(k, x):
    fit = truepca.pca(x, scale=False, n_components=k)
    return fit.eigenvalues if fit.scores is not None else None


def by_lowrank(k, x):
    u, s, _ = torch.pca_lowrank(x, q=min(k + 10, *x.shape))
    u *= s
    return s[:k] ** 2 / (len(x) - 1)


def contenders(n, p, k):
    solvers = {"covariance_eigh": p <= n and p < 10_000, "randomized": k < p, "full": n * p * min(n, p) < 5e11}
    theirs = partial(sklearn.decomposition.PCA, k, power_iteration_normalizer="QR", random_state=0)
    return {
        "estimator": partial(by_estimator, truepca.sklearn.PCA(k)),
        "pca": partial(by_pca, k),
        "pca_lowrank": partial(by_lowrank, k),
    } | {name: partial(by_estimator, theirs(svd_solver=name)) for name, tried in solvers.items() if tried}


def finished(call, x):
    """The GPU works behind Python's back, so the clock must wait for it."""
    variances = call(x)
    torch.cuda.synchronize()
    return variances


def rows():
    for n, p, k in CASES:
        x, calls = table(n, p), contenders(n, p, k)
        truth = reference(x, k).cpu()
        errors = [float((torch.as_tensor(finished(call, x)).cpu() / truth - 1).abs().max()) for call in calls.values()]
        times = race(*(partial(finished, call, x) for call in calls.values()), seconds=0.6)
        entries = {
            name: f"{time * 1e3:.3g} ms ({error:.0e})" for name, time, error in zip(calls, times, errors, strict=True)
        }
        right = min((time for time, error in zip(times[2:], errors[2:], strict=True) if error < ACCURATE), default=None)
        ours = entries.pop("estimator"), entries.pop("pca")
        peers = "; ".join(f"{name} {entry}" for name, entry in entries.items())
        yield f"{n:,} × {p:,}, k = {k}", *ours, peers, right / times[0] if right else "", min(times[2:]) / times[0]


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    with sklearn.config_context(array_api_dispatch=True):
        show(["Table", "Estimator", "pca", "Peers", "Ratio to the fastest right one", "To the fastest"], rows())
