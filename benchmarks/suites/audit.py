"""The audit: how often it is right on planted mistakes, and what it costs on small and large tables."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

import truepca
from benchmarks.measure import race, show

sys.path.insert(0, str(Path(__file__).parents[2] / "tests" / "helpers"))
from planting import CODES, draw_case, draw_pair

FIRST_SEED = 10_000  # far from those of the tests


def planted(title: str, mistakes: list[list[str]]) -> list[object]:
    """Return a row of results for cases with these mistakes. The times include reading each piece from a CSV file."""
    verdicts = named = first = 0
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for seed, codes in enumerate(mistakes, FIRST_SEED):
            pieces, _ = draw_case(seed, codes, Path(folder))
            start = time.perf_counter()
            found = truepca.audit(**pieces)
            seconds.append(time.perf_counter() - start)
            offered = {code for finding in found.findings for code in (finding.code, *finding.alternatives)}
            verdicts += found.verdict == ("wrong" if codes else "correct")
            named += len(found.findings) == len(codes) and offered >= set(codes)
            first += sorted(finding.code for finding in found.findings) == sorted(codes)
    return [title, len(mistakes), verdicts, named, first, *map(float, 1e3 * np.percentile(seconds, [50, 95]))]


def table(n: int, p: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    x = rng.standard_normal((n, p))
    x += (rng.standard_normal((n, 12)) * 0.8 ** np.arange(12)) @ rng.standard_normal((12, p)) + 5
    return x


def against_the_fit(shape: str, data: object, k: int | None) -> Iterator[list[object]]:
    fit = truepca.pca(data, scale=False, n_components=k)
    right = {"eigenvalues": fit.eigenvalues, "proportion": fit.proportion, "loadings": fit.loadings}
    scores = np.ascontiguousarray(fit.scores[:, :5])
    audits = {
        "a right result": lambda: truepca.audit(data, scale=False, **right),
        "the same, with 5 columns of scores": lambda: truepca.audit(data, scale=False, scores=scores, **right),
        "a wrong-matrix result": lambda: truepca.audit(data, scale=True, **right),
        "fit.check()": fit.check,
    }
    own, *times = race(lambda: truepca.pca(data, scale=False, n_components=k), *audits.values(), seconds=1, rounds=2)
    for (name, call), seconds in zip(audits.items(), times, strict=True):
        yield [shape, name, call().verdict, seconds, seconds / own]


def large() -> Iterator[list[object]]:
    yield from against_the_fit("1,000,000 × 50", table(1_000_000, 50), None)
    yield from against_the_fit("300 × 50,000, 10 components", table(300, 50_000), 10)
    counts = sparse.random_array((20_000, 5_000), density=0.02, rng=0) * 0.99 ** np.arange(5_000)
    yield from against_the_fit("sparse 20,000 × 5,000, 10 components", sparse.csr_array(counts), 10)


def main() -> None:
    kinds = {
        "none": [[]] * 200,
        "one": [[code] for code in CODES * 6],
        "two": [draw_pair(seed) for seed in range(60)],
    }
    header = ["Mistakes planted", "Cases", "Right verdict", "Named", "Named first", "Median ms", "95th percentile ms"]
    show(header, (planted(*kind) for kind in kinds.items()))
    show(["Table", "Audit of", "Verdict", "Seconds", "Times the fit"], large())


if __name__ == "__main__":
    main()
