"""The scikit-learn estimator. It inherits its interface from the original, and replaces the arithmetic."""

import math
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import decomposition
from sklearn.utils.extmath import fast_logdet
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from truepca.base import Floats, InputError
from truepca.linalg.device_operator import DeviceOperator
from truepca.linalg.devices import DeviceCells
from truepca.linalg.float32 import ALLOWED_ERROR, score_errors
from truepca.linalg.sparse import as_cells
from truepca.linalg.tiles import TILE
from truepca.preparation import ColumnScaling, FittedStep, Preparation
from truepca.sklearn import attributes, feature_steps, shortcuts
from truepca.sklearn.dispatch import on_any_device
from truepca.sklearn.likelihood import singular_log_likelihoods, singular_precision
from truepca.tables.arrays import epsilon_of
from truepca.tables.names import made_up

# Read as they are, without a copy. Any other type is converted to the first.
DTYPES = [np.float64, np.float32, np.int32, np.int16, np.uint16, np.int8, np.uint8]


class PCA(decomposition.PCA):  # type: ignore[misc]
    """Principal component analysis, with the parameters, attributes and methods of `sklearn.decomposition.PCA`.

    Parameters
    ----------
    n_components : int, float, "mle" or None
        How many components to keep, the fraction of the variance to pass, or Minka's choice. None keeps min(n, p).
    scale : bool
        Also divide each centered feature by its standard deviation (divisor n − 1), kept as `scale_`.
    prepare : str or list of str
        Steps that change the rows first, as in `truepca.pca`. The fitted attributes describe the features after them.
    whiten : bool
        Give the transformed features unit variance.
    copy, svd_solver, tol, iterated_power, n_oversamples, power_iteration_normalizer, random_state
        Accepted and ignored. The input is never changed, and the route is chosen to be exact and repeatable.
    """

    _parameter_constraints: ClassVar = decomposition.PCA._parameter_constraints | {
        "scale": ["boolean"],
        "prepare": [str, list, tuple],
    }
    _steps: tuple[FittedStep, ...] = ()

    def __init__(
        self,
        n_components: attributes.ComponentRequest = None,
        *,
        scale: bool = False,
        prepare: str | Sequence[str] = (),
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_components,
            copy=copy,
            whiten=whiten,
            svd_solver=svd_solver,
            tol=tol,
            iterated_power=iterated_power,
            n_oversamples=n_oversamples,
            power_iteration_normalizer=power_iteration_normalizer,
            random_state=random_state,
        )
        self.scale = scale
        self.prepare = prepare

    @on_any_device
    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the components of X, an array, a frame or a sparse matrix. `y` is ignored."""
        self._fit_whole(X)
        return self

    @on_any_device
    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and return the scores of X."""
        return self._scores(*self._fit_whole(X))

    @available_if(lambda self: feature_steps.require_batchwise(self.prepare))  # type: ignore[untyped-decorator]
    @on_any_device
    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add a batch of any size. The result is that of one `fit` on all the rows so far."""
        self._validate_params()
        first = not hasattr(self, "_seen")
        raw = self._read(X, reset=first)
        x = self._prepared(raw, fit=first)
        self._check_count(x.shape[1], "n_features")
        summary, epsilon = attributes.summarize(x), epsilon_of(raw.dtype)
        dtype = _output_type(raw) if first else np.result_type(_output_type(raw), self.mean_)
        if not first:
            seen = attributes.resumed(self._seen) if isinstance(self._seen, attributes.FittedAttributes) else self._seen
            summary, epsilon = seen.merge(summary), max(epsilon, self._epsilon)
        job = summary, epsilon, self.n_components, self.scale
        self._publish(shortcuts.solve_factor(*job) or attributes.solve_factor(*job), dtype, x)
        self._seen: Any = summary
        self._epsilon: float = epsilon
        return self

    @on_any_device
    def transform(self, X: Any) -> Any:
        """Return the scores of X, with one column per component."""
        if not hasattr(self, "components_"):  # The whole check takes longer than the scores of one row.
            check_is_fitted(self)
        raw = self._read(X, reset=False)
        return self._scores(self._prepared(raw, fit=False), _output_type(raw))

    @on_any_device
    def inverse_transform(self, X: Any, *, partly: bool = False) -> NDArray[Any]:
        """Return rows in the features' own units, rebuilt from their scores.

        This declines after a step that cannot be undone, such as snv. `partly` then gives the rows as it left them.
        """
        check_is_fitted(self)
        scores = check_array(X, input_name="X", dtype=DTYPES[:2], ensure_min_features=0)
        stretch = np.sqrt(self.explained_variance_)[:, None] if self.whiten else 1
        return self._preparation().invert(scores @ (self.components_ * stretch), self._columns, partly)

    @on_any_device
    def score_samples(self, X: Any) -> NDArray[Any]:
        """Return each row's log-likelihood under the probabilistic model, which is one of the rows after any steps."""
        check_is_fitted(self)
        raw = self._read(X, reset=False)
        x = as_cells(self._prepared(raw, fit=False))[:, :]
        attributes.refuse_gaps(x)
        dtype = np.promote_types(_output_type(raw), self.mean_.dtype)
        if subspace := self._subspace():
            epsilon = max(epsilon_of(raw.dtype), epsilon_of(self.mean_.dtype))
            return singular_log_likelihoods(x, self.mean_, *subspace, epsilon).astype(dtype)
        z, precision = x - self.mean_, self.get_precision()
        return np.asarray((fast_logdet(precision / (2 * np.pi)) - np.vecdot(z @ precision, z)) / 2, dtype)

    @on_any_device
    def get_covariance(self) -> NDArray[Any]:
        """Return the covariance of the probabilistic model, in the features' own units."""
        covariance: NDArray[Any] = super().get_covariance() * self._divisors * self._divisors[:, None]
        return covariance

    @on_any_device
    def get_precision(self) -> NDArray[Any]:
        """Return the inverse of `get_covariance`, or a generalized inverse if it has none."""
        if subspace := self._subspace():
            return singular_precision(*subspace).astype(self.mean_.dtype)
        precision: NDArray[Any] = super().get_precision()
        # Without noise, scikit-learn inverts `get_covariance`, which is in these units already.
        return precision / self._divisors / self._divisors[:, None] if self.noise_variance_ else precision

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.array_api_support, tags.input_tags.sparse = True, True
        tags.input_tags.positive_only = feature_steps.refuses_negatives(self.prepare)
        return tags

    def _subspace(self) -> tuple[Floats, Floats, Floats] | None:
        """Return the components that vary, their variances and the divisors if the covariance is singular."""
        varies = self.explained_variance_ > 0
        if self.noise_variance_ or np.count_nonzero(varies) == len(self.mean_):
            return None
        variances = self.explained_variance_[varies].astype(float)
        if self.whiten:  # This follows scikit-learn's `get_covariance`.
            variances **= 2
        return self.components_[varies].astype(float), variances, self._preparation().divisors

    def _preparation(self, precision: Any = np.float64) -> Preparation:
        """Return the preparation that the public attributes describe, which callers are free to replace."""
        if self.scale_ is None:
            scaling, sd = ColumnScaling.NONE, self._sd
        else:
            scaling, sd = ColumnScaling.UNIT_VARIANCE, self.scale_.astype(float)
        return Preparation(scaling, sd > 0, self.mean_.astype(precision), sd, self._steps, self._mean_remainder)

    @property
    def _divisors(self) -> NDArray[Any]:
        return self._preparation().divisors.astype(self.mean_.dtype)

    @property
    def _columns(self) -> tuple[str, ...]:
        return tuple(getattr(self, "feature_names_in_", made_up(self.n_features_in_)))

    def _prepared(self, raw: Any, *, fit: bool) -> Any:
        """Return the rows after the steps, which are first fitted to them if that is asked."""
        if fit:
            self._steps, prepared = feature_steps.fit(raw, self._columns, self.prepare) if self.prepare else ((), raw)
            return prepared
        return feature_steps.apply(raw, self._columns, self._steps) if self._steps else raw

    def _read(self, X: Any, *, reset: bool) -> Any:
        plain = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype in DTYPES
        if plain and not hasattr(self, "feature_names_in_") and (reset or X.shape[1] == self.n_features_in_):
            self.n_features_in_: int = X.shape[1]  # scikit-learn's checks would take longer than a small table's scores
            return X
        if isinstance(X, DeviceCells):  # Its values were checked on the device, and only its width is left to check.
            validate_data(self, np.broadcast_to(0.0, X.shape), reset=reset, skip_check_array=True)
            return X
        # A gap shows in the engine's own sums, which saves scikit-learn's pass over X.
        return validate_data(self, X, reset=reset, dtype=DTYPES, accept_sparse=("csr", "csc"), ensure_all_finite=False)

    def _check_count(self, most: int, bound: str) -> None:
        if isinstance(self.n_components, Integral) and int(self.n_components) > most:
            raise InputError(f"n_components={self.n_components} must be between 0 and {bound}={most}.")

    def _fit_whole(self, X: Any) -> tuple[Any, Any]:
        """Fit, and return the rows after the steps, with the type that their scores are to have."""
        self._validate_params()
        raw = self._read(X, reset=True)
        x = self._prepared(raw, fit=True)
        self._check_count(min(x.shape), "min(n_samples, n_features)")
        if self.n_components == "mle" and x.shape[0] < x.shape[1]:
            raise InputError("n_components='mle' is only supported if n_samples >= n_features.")
        request = self.n_components, self.scale
        solution = shortcuts.solve_table(x, *request) or attributes.solve_table(x, *request)
        self._publish(solution, _output_type(raw), x)
        self._seen, self._epsilon = replace(solution, components=self.components_), epsilon_of(raw.dtype)
        return x, _output_type(raw)

    def _publish(self, solution: attributes.FittedAttributes, dtype: Any, x: Any) -> None:
        moments, variances = solution.moments, solution.variances
        self.n_samples_ = self.n_samples_seen_ = moments.count
        self.n_components_ = len(variances)
        self.components_ = np.require(solution.components, dtype, ["C", "W"])
        self.explained_variance_ = variances.astype(dtype)
        self.explained_variance_ratio_ = (variances / (solution.total or 1)).astype(dtype)
        self.singular_values_ = np.sqrt(variances * (moments.count - 1)).astype(dtype)
        self.noise_variance_ = np.dtype(dtype).type(solution.noise)
        self.mean_: NDArray[Any] = moments.mean.astype(dtype)
        self.scale_: NDArray[Any] | None = solution.divisors.astype(dtype) if self.scale else None
        # What `mean_` misses: near 10,000 a float32 resolves only 0.001.
        self._mean_remainder = ((moments.shift - self.mean_) + moments.offset).astype(dtype, copy=False)
        self._sd = np.sqrt(np.abs(moments.squares) / moments.count)
        self._float32_scores: dict[bool, bool] = {}  # whether they keep six digits, for each value of `whiten`
        if type(x) is np.ndarray and x.dtype == dtype == np.float32 and len(variances):
            errors = score_errors(x, moments.mean, solution.divisors, solution.components)
            allowed = ALLOWED_ERROR * np.sqrt(variances)
            self._float32_scores = {True: bool(np.all(errors <= allowed)), False: bool(errors.max() <= allowed[0])}

    def _scores(self, x: Any, dtype: Any) -> Any:
        dtype = np.promote_types(dtype, self.mean_.dtype)
        if isinstance(x, DeviceCells):
            return self._project_on_device(x, dtype)
        single = x.dtype == self.mean_.dtype == np.float32 and type(x) is np.ndarray
        precision = np.float32 if single and self._float32_scores.get(self.whiten) else np.float64
        with np.errstate(invalid="ignore"):
            if type(x) is np.ndarray and x.size <= TILE:
                scores = self._project_few(x, precision)
            else:
                vectors = self._whitened(self.components_.T.astype(precision, copy=False))
                scores = self._preparation(precision).project(x, vectors)
            if not math.isfinite(np.add.reduce(scores[:, :1], axis=None, dtype=float)):
                attributes.refuse_gaps(x)
        return scores.astype(dtype, copy=False)

    def _project_few(self, x: NDArray[Any], precision: Any) -> NDArray[Any]:
        """Return the scores by the plain formula, since setting up an operator takes longer than a few rows do."""
        z = np.subtract(x, self.mean_, dtype=precision)
        z -= self._mean_remainder
        if self.scale_ is not None:
            z /= self.scale_
        return self._whitened(z @ self.components_.T)

    def _project_on_device(self, x: DeviceCells, dtype: Any) -> Any:
        xp, preparation = x.device.xp, self._preparation()
        rows = DeviceOperator(x, preparation.centering(), 1 / preparation.divisors)
        scores = rows.times_on_device(self._whitened(self.components_.T.astype(float)))
        if not xp.all(xp.isfinite(scores)):
            attributes.refuse_gaps(x)
        return xp.astype(scores, getattr(xp, dtype.name), copy=False)

    def _whitened(self, columns: NDArray[Any]) -> NDArray[Any]:
        """Return a column for each component, divided by its deviation if `whiten` is set. A null one becomes 0."""
        if not self.whiten:
            return columns
        spread = np.sqrt(self.explained_variance_, dtype=columns.dtype)
        whitened: NDArray[Any] = columns / np.where(spread > 0, spread, np.inf)
        return whitened


def _output_type(x: Any) -> Any:
    return np.float32 if x.dtype == np.float32 else np.float64
