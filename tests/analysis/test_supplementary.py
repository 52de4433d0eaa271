import numpy as np
from designs import factors, frame
from numpy.testing import assert_allclose
from references import expected

import truepca

X = factors(np.random.default_rng(0), 30, 5)


def test_supplementary_elements():
    theirs, data = expected("decathlon")["correlation"]["supplementary"], frame("decathlon")
    aside = data.iloc[np.array(theirs["ind_sup_rows"]) - 1]
    fit = truepca.pca(data.drop(aside.index), columns=expected("decathlon")["columns"], n_components=5)
    found = fit.supplementary([*theirs["quanti_sup_columns"], *theirs["quali_sup_columns"]], rows=aside)
    to_divisor_n = np.sqrt(fit.n_used / (fit.n_used - 1))
    assert list(found.row_labels) == theirs["ind_sup_labels"]
    assert [level for _, level in found.categories] == theirs["quali_sup_categories"]
    assert_allclose(found.row_scores * to_divisor_n, theirs["ind_sup_coord"], atol=1e-9)
    assert_allclose(found.row_cos2, theirs["ind_sup_cos2"], atol=1e-9)
    assert_allclose(found.correlations, theirs["quanti_sup_coord"], atol=1e-9)
    assert_allclose(found.category_scores * to_divisor_n, theirs["quali_sup_coord"], atol=1e-9)
    assert_allclose(found.v_tests, theirs["quali_sup_vtest"], atol=1e-9)
    assert_allclose(found.eta2, theirs["quali_sup_eta2"], atol=1e-9)


def test_supplementary_gaps_and_markup():
    fit = truepca.pca(X)
    number, text = X[:, 0] ** 3, [None, *["<b>", "b"] * 14, float("nan")]
    number[:4] = np.nan
    found = fit.supplementary({"number": number, "text": text})
    assert_allclose(found.correlations[0, 1], np.corrcoef(number[4:], fit.scores[4:, 1])[0, 1])
    assert (found.categories[0], found.category_sizes) == (("text", "(missing)"), (2, 14, 14))
    assert "&lt;b&gt;" in found._repr_html_()
