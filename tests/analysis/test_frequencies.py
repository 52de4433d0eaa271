"""With frequencies, every result is that of the table in which each row is repeated so many times."""

import numpy as np
import pandas as pd
import pytest
from designs import codes, correlated_groups, draw, factors
from numpy.testing import assert_allclose
from scipy import sparse, stats

import truepca
from truepca.analysis.monitoring_limits import monitoring_limits
from truepca.analysis.overview import overview
from truepca.tables.files import stream


def both_fits(x, counts, **options):
    return truepca.pca(x, frequencies=counts, **options), truepca.pca(np.repeat(x, counts, axis=0), **options)


def widths(intervals):
    return np.append(intervals.upper - intervals.lower, intervals.eigenvalue_upper - intervals.eigenvalue_lower)


@pytest.fixture(params=[(30, 6, True), (150, 6, "pareto"), (150, 60, False), (12, 130, True)], ids=str)
def small(request):
    """Return a table with a wild row, a gap and rows that count 0 times, its counts, and both fits."""
    n, p, scale = request.param
    rng = np.random.default_rng(0)
    x, counts = factors(rng, n, p, (2, 1)), rng.integers(0, 7, n)
    x[1, 0], x[2, 1], counts[1:3] = 40, np.nan, 2
    return counts, *both_fits(x, counts, scale=scale)


def test_retention_and_intervals_of_a_small_table_are_exactly_the_same(small):
    _, counted, expanded = small
    ours, theirs = counted.retention(), expanded.retention()
    for rule in ("parallel", "kaiser", "broken_stick", "elbow", "cumulative", "method", "draws"):
        assert getattr(ours, rule) == getattr(theirs, rule)
    assert_allclose(ours.noise, theirs.noise)
    assert_allclose(widths(counted.stability(2)), widths(expanded.stability(2)), rtol=1e-6)


def test_outliers_and_their_limits_are_exactly_the_same(small):
    counts, counted, expanded = small
    ours, theirs, repeats = counted.outliers(2), expanded.outliers(2), counts[counted.rows_used]
    assert_allclose([ours.t2_limit, ours.q_limit], [theirs.t2_limit, theirs.q_limit])
    assert_allclose(np.repeat([ours.t2, ours.q], repeats, axis=1), [theirs.t2, theirs.q])
    assert counts[ours.flagged].sum() == len(theirs.flagged)
    ours, theirs = monitoring_limits(counted.model, 2), monitoring_limits(expanded.model, 2)
    assert_allclose([ours.t2, ours.q], [theirs.t2, theirs.q])
    assert_allclose(counted.row_contributions[:, 0], expanded.row_contributions[np.cumsum(repeats) - 1, 0] * repeats)


def test_supplementary_columns_are_exactly_the_same(small):
    counts, counted, expanded = small
    columns = {"number": np.sin(np.arange(len(counts))), "kind": np.array(list("abc"))[np.arange(len(counts)) % 3]}
    ours = counted.supplementary(columns)
    theirs = expanded.supplementary({name: np.repeat(values, counts) for name, values in columns.items()})
    assert ours.category_sizes == theirs.category_sizes
    for name in ("correlations", "category_scores", "v_tests", "eta2"):
        assert_allclose(getattr(ours, name)[:, :4], getattr(theirs, name)[:, :4])


def test_regression_and_its_folds_are_exactly_the_same(small):
    counts, counted, expanded = small
    y = np.sin(np.arange(len(counts)))
    y[5] = np.nan
    ours, theirs = counted.regress(y), expanded.regress(np.repeat(y, counts))
    assert (ours.n_used, ours.n_components, ours.notices) == (theirs.n_used, theirs.n_components, theirs.notices)
    # A fold of the shortest table has too few different rows to determine more slopes.
    assert_allclose(ours.cv_rmse[:5], theirs.cv_rmse[:5], rtol=1e-6)
    assert_allclose(ours.coefficients, theirs.coefficients, atol=1e-9)


def test_bartletts_test_counts_observations():
    counted, expanded = both_fits(factors(np.random.default_rng(0), 20, 4), np.arange(20))
    assert_allclose(counted.adequacy().bartlett_chi2, expanded.adequacy().bartlett_chi2)


@pytest.mark.parametrize(("copies", "named"), [(1, "1 row (row 4)"), (3, "3 rows (3 of row 4)"), (60, None)])
def test_a_wild_row_is_influential_only_if_it_counts_few_times(copies, named):
    x, counts = correlated_groups(np.random.default_rng(1), 40, 5), np.full(40, 4)
    x[3], counts[3] = [25, -25, 0, 12, -12], copies
    ours, theirs = (
        [n.message for n in fit.interpret().notices if n.code == "influential-rows"] for fit in both_fits(x, counts)
    )
    assert len(ours) == len(theirs) == (named is not None)
    if named:
        assert ours[0].startswith(f"Without {named}")
        assert ours[0].split("), ")[1].split(".")[0] == theirs[0].split("), ")[1].split(".")[0]


@pytest.mark.parametrize("n", [2_000, 10**9])
def test_shapes_are_those_of_the_observations_and_not_of_the_rows(n):
    rng = np.random.default_rng(2)
    even, skewed = np.linspace(0.05, 12, 240), stats.lognorm.ppf(np.linspace(0.002, 0.998, 240), 1)

    def interpret(values, shares):
        x = np.repeat(values, 5)
        counts = rng.multinomial(n, np.repeat(shares, 5) / shares.sum() / 5)
        return truepca.pca(np.column_stack([x, draw(rng, len(x))]), frequencies=counts).interpret()

    assert "skewed" in codes(interpret(even, stats.lognorm.pdf(even, 0.8)))
    assert "skewed" not in codes(interpret(skewed, np.gradient(skewed) * stats.norm.pdf(skewed, 4, 1)))


@pytest.mark.parametrize(("rows", "most"), [(15, 5_000), (20_000, 4)])
def test_a_long_table_agrees_within_sampling_error(rows, most):
    rng = np.random.default_rng(3)
    x, counts = factors(rng, rows, 12, (2, 1)), rng.integers(1, most, rows)
    y = x[:, 0] + draw(rng, rows)
    counted, expanded = both_fits(x, counts)
    assert_allclose(np.median(widths(counted.stability(2)) / widths(expanded.stability(2))), 1, atol=0.12)
    assert_allclose(counted.retention().noise, expanded.retention().noise, rtol=0.01)  # The rows' sizes are sampled.
    assert_allclose(counted.outliers(2).q_limit, expanded.outliers(2).q_limit, rtol=0.1)
    assert_allclose(counted.regress(y).cv_rmse, expanded.regress(np.repeat(y, counts)).cv_rmse)


def test_huge_counts_give_the_multinomial_errors_without_being_expanded():
    rng = np.random.default_rng(4)
    x, counts = factors(rng, 25, 4, (2, 1)), rng.integers(10**10, 10**12, 25)
    fit, y = truepca.pca(x, frequencies=counts, scale=False), draw(rng, 25)
    n, squares = counts.sum(), fit.scores[:, :2] ** 2
    errors = np.sqrt(counts @ (squares - fit.eigenvalues[:2]) ** 2) / n
    found = fit.stability(2)
    assert_allclose(found.eigenvalue_upper - found.eigenvalue_lower, 2 * 1.96 * errors, rtol=0.2)
    regression = fit.regress(y)
    assert regression.n_used == n
    variance = np.cov(y, aweights=counts, ddof=0)
    assert_allclose(regression.cv_rmse[-1] ** 2, (1 - regression.outcome_share.sum()) * variance, rtol=1e-6)
    assert overview(fit.model).readings


def test_intervals_of_a_tabulated_sample_cover_about_95_percent():
    rng = np.random.default_rng(5)
    cells, shares = factors(rng, 40, 4, (2, 1)), rng.dirichlet(np.ones(40))
    truth = np.linalg.eigvalsh(np.cov(cells.T, aweights=shares, ddof=0))[:-3:-1]
    found = [
        truepca.pca(cells, frequencies=rng.multinomial(10**6, shares), scale=False).stability(2) for _ in range(100)
    ]
    covered = [(each.eigenvalue_lower <= truth) & (truth <= each.eigenvalue_upper) for each in found]
    assert_allclose(np.mean(covered), 0.95, atol=0.04)


@pytest.mark.parametrize("source", ["sparse", "stream"])
def test_other_sources_agree_with_an_array(source, tmp_path, monkeypatch):
    rng = np.random.default_rng(6)
    x, counts = (factors(rng, 4_500, 50, (2, 1)) - 1).clip(0), rng.integers(0, 9, 4_500)
    pd.DataFrame(x).add_prefix("v").to_parquet(tmp_path / "x.parquet")
    monkeypatch.setattr(stream, "SMALL", 0)
    data = sparse.csr_array(x) if source == "sparse" else tmp_path / "x.parquet"
    ours, theirs = (truepca.pca(each, frequencies=counts, n_components=6) for each in (data, x))
    assert_allclose(widths(ours.stability(2)), widths(theirs.stability(2)), rtol=1e-6)
    assert_allclose(ours.outliers(2).q_limit, theirs.outliers(2).q_limit)
    assert_allclose(ours.regress(x[:, 0] ** 2).cv_rmse, theirs.regress(x[:, 0] ** 2).cv_rmse)
