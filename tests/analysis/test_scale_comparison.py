import numpy as np
from designs import frame, reference_fit
from numpy.testing import assert_allclose


def test_scaling_compares_with_correlation_pca():
    covariance, correlation = reference_fit("usarrests", scale=False), reference_fit("usarrests")
    found, variances = covariance.scaling(), frame("usarrests").var()
    assert_allclose(found.share, variances / variances.sum())
    assert_allclose(found.correlation_loadings, correlation.loadings[:, :3])
    assert_allclose(found.agreement[1], abs(np.corrcoef(covariance.scores[:, 1], correlation.scores[:, 1])[0, 1]))
