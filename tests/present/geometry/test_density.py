import numpy as np

from truepca.present.geometry.density import histogram

RNG = np.random.default_rng(5)


def test_the_histogram_counts_as_numpys_does():
    points, weights = RNG.normal(size=(5000, 2)) * [3, 1], RNG.random(5000)
    grid = histogram(points, weights, 40, square=True)
    edges = grid.corners[0, :, 0], grid.corners[:, 0, 1]
    np.testing.assert_allclose(grid.totals(), np.histogram2d(*points.T, edges, weights=weights)[0].T, atol=1e-9)
    np.testing.assert_allclose(np.diff(edges[0])[0], np.diff(edges[1])[0])
    filled = np.flatnonzero(grid.totals())
    assert (grid.bins[grid.random_members().flat[filled]] == filled).all()
