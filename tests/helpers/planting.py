"""PCA results with known mistakes in them, made with plain NumPy the way an analyst would make them.

Nothing here uses truepca, so the audit's rules are not being tested against themselves.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from references import TABLES, data_path, expected
from sklearn import datasets

UPSTREAM = ["not-centered", "wrong-center", "wrong-matrix", "scaled-by-variance", "missing-as-zero"]
OTHER_TABLE = ["table-transposed", "extra-column", "matrix-as-data"]
PAIRS = ["unsorted", "pairs-mismatched", "loadings-transposed", "loadings-rows-permuted", "not-unit-length"]
PROPORTIONS = ["eigenvalue-as-proportion", "proportion-of-kept", "proportion-from-sd", "proportion-from-squares"]
SCORES = ["scores-transposed", "scores-not-centered", "scores-not-scaled", "sign-mismatch", "scores-rows-permuted"]
NEW_ROWS = ["new-rows-own-mean", "new-rows-refitted"]
ALONE = [
    "data-differs",
    "mixed-matrices",
    "invalid-matrix",
    "approximate",
    "wrong-total",
    "single-entry",
    "unexplained",
]
CODES = [*UPSTREAM, *OTHER_TABLE, *PAIRS, "singular-values", *PROPORTIONS, *SCORES, *NEW_ROWS, *ALONE]
NEED_EVERY_VECTOR = ["scores-transposed", "loadings-transposed", "approximate", "pairs-mismatched", "unsorted"]
NEED_EVERY_VECTOR += ["loadings-rows-permuted"]
PIECES = [
    "mean",
    "sd",
    "standardized",
    "matrix",
    "eigenvalues",
    "sdev",
    "proportion",
    "cumulative",
    "loadings",
    "scores",
]
SPOILS = {
    **dict.fromkeys(
        [*UPSTREAM, *OTHER_TABLE, "unsorted", "pairs-mismatched", "approximate", "data-differs"],
        ("eigenvalues", "loadings"),
    ),
    **dict.fromkeys(["loadings-transposed", "loadings-rows-permuted", "not-unit-length"], ("loadings",)),
    **dict.fromkeys([*PROPORTIONS, "wrong-total"], ("proportion",)),
    **dict.fromkeys([*SCORES, *NEW_ROWS], ("loadings", "scores")),
    **{"singular-values": ("eigenvalues",), "invalid-matrix": ("matrix",), "table-transposed": ("eigenvalues",)},
    "mixed-matrices": ("eigenvalues", "loadings"),
}


def real_table(rng):
    name = rng.choice([*TABLES, "diabetes", "linnerud", "cancer"])
    if name in TABLES:
        return pd.read_csv(data_path(name), index_col=0)[expected(name)["columns"]]
    load = {"diabetes": datasets.load_diabetes, "linnerud": datasets.load_linnerud}.get(
        name, datasets.load_breast_cancer
    )
    return load(as_frame=True, **({"scaled": False} if name == "diabetes" else {})).data


def synthetic_table(rng, p=None, kind=None):
    """Return correlated columns in mixed units. `kind` adds what makes a PCA awkward."""
    p = p or int(rng.choice([2, 3, 4, 5, 7, 12, 25]))
    kind = kind or rng.choice(["plain", "plain", "gaps", "wide", "null", "tied", "constant"])
    n = max(4, p // 2 + 1) if kind == "wide" else int(rng.integers(p + 6, 2 * p + 90))
    x = rng.standard_normal((n, p))
    if kind == "tied":
        unit = np.linalg.qr(x - x.mean(axis=0))[0] * (n - 1) ** 0.5
        x = unit @ np.linalg.cholesky(0.6 * np.eye(p) + 0.4).T * 3 + rng.uniform(2, 9, p)
    else:
        x = (x * 0.8 ** np.arange(p).clip(0, 12)) @ rng.standard_normal((p, p))
        x = np.round((x + rng.uniform(-2, 6, p)) * 10 ** rng.uniform(0, 1.2, p), 2)
    if kind == "null" and p > 2:
        x[:, -1] = x[:, 0] + 2 * x[:, 1]
    if kind == "constant" and p > 2:
        x[:, 1] = 4.0
    if kind == "gaps":
        x[rng.choice(n, 4, replace=False), rng.integers(p, size=4)] = np.nan
    return pd.DataFrame(x, columns=[f"v{j}q" for j in range(p)], index=[f"r{i}" for i in range(n)])


@dataclass
class Habits:
    """Habits are an analyst's conventions, and the accidents of their program."""

    scale: bool
    k: int
    pieces: list
    seed: int
    sd_ddof: int = 1
    divisor: int | None = 1  # subtracted from n; None for sums of squares
    loadings: str = "unit"
    scores: str = "plain"
    percent: bool = False
    in_rows: bool = False
    rows: str = "all"
    gaps: str = "drop"
    own: str = ""
    digits: dict = field(default_factory=dict)

    def dice(self, purpose):
        return np.random.default_rng([self.seed, *purpose.encode()])


def draw_habits(rng, table, codes):
    n, p = table.dropna().shape
    needed = {piece for code in codes for piece in SPOILS.get(code, ("eigenvalues", "loadings", "scores"))}
    often = [0.15] * 4 + [0.6, 0.15, 0.6, 0.2, 0.7, 0.5]
    pieces = [name for name, odds in zip(PIECES, often, strict=True) if name in needed or rng.random() < odds]
    if set(codes) & {*OTHER_TABLE, "data-differs"}:
        pieces = [name for name in pieces if name in needed or name in ("proportion", "sdev")]
    most = min(n - 1, p) if codes else min(n, p)
    habits = Habits(
        rng.random() < 0.55,
        int(rng.integers(min(most, 1 + bool(codes)), most + 1)),
        pieces or ["sdev"],
        rng.integers(1e9),
    )
    if rng.random() < 0.6:
        habits.k = min(habits.k, 5)
    habits.sd_ddof, habits.divisor = [(1, 1), (1, 1), (0, 0), (0, 1), (1, 0), (0, None)][
        rng.integers(5 if codes else 6)
    ]
    habits.loadings = rng.choice(
        ["unit", "unit", "scaled"] if codes else ["unit", "scaled", "over sd", "vegan", "rotated", "blanks"]
    )
    habits.scores = rng.choice(["plain", "plain", "variance", "length"])
    habits.percent, habits.in_rows = rng.random(2) < 0.35
    habits.rows = rng.choice(["all", "first", "shuffled", "positions", *([] if codes else ["new", "centered"])])
    if set(codes) & set(NEW_ROWS):
        habits.rows = "new"
    if not codes:
        habits.gaps = rng.choice(["drop", "mean", "pairwise"]) if table.isna().any(axis=None) else "drop"
        habits.own = rng.choice(["", "", "", "matrix", "eigenvalues", "loadings", "mean", "truncated"])
    formats = ["3f", "4f", "6f", "4g", "7g", "17g"]
    if not codes or rng.random() < 0.5:
        formats += ["2f", "3g"]
    habits.digits = {name: rng.choice(formats) for name in [*PIECES, "centered"]}
    return habits


def rounded(values, digits):
    return np.vectorize(lambda value: float(format(value, f".{digits}")))(values)


def varimax(loadings):
    x = loadings / np.linalg.norm(loadings, axis=1, keepdims=True).clip(1e-12)
    turn = np.eye(x.shape[1])
    for _ in range(300):
        y = x @ turn
        left, _, right = np.linalg.svd(x.T @ (y**3 - y * (y * y).mean(axis=0)))
        turn = left @ right
    return turn


class Analysis:
    """An analysis is one run of an analyst's script. `out` holds each piece as a frame, before rounding."""

    def __init__(self, table, habits, codes=()):
        self.habits, self.codes, self.out = habits, codes, {}
        self.scale = habits.scale != ("wrong-matrix" in codes)
        self.prepare(self.choose_table(table))
        self.decompose()
        self.report_values()
        self.report_loadings()
        if "scores" in habits.pieces:
            self.report_scores()
        self.out = {name: frame for name, frame in self.out.items() if name in [*habits.pieces, "new_data", "centered"]}

    def own(self, name, values):
        return (
            rounded(values, self.habits.digits[name])
            if self.habits.own == name and name in self.habits.pieces
            else values
        )

    def choose_table(self, table):
        self.with_gaps = table
        if "missing-as-zero" in self.codes:
            return table.fillna(0)
        if "extra-column" in self.codes:
            table = table.assign(X=np.arange(1.0, len(table) + 1))[["X", *table.columns]]
        table = table.dropna() if self.habits.gaps == "drop" else table.fillna(table.mean())
        if "data-differs" in self.codes:
            return table.drop(table.index[self.habits.dice("row").integers(len(table))])
        if "matrix-as-data" in self.codes:
            return table.corr().fillna(0) if self.scale else table.cov()
        return table.T if "table-transposed" in self.codes else table

    def prepare(self, table):
        habits, x = self.habits, table.to_numpy(float)
        self.table, (n, p) = table, x.shape
        source = self.with_gaps if habits.gaps == "pairwise" else table
        self.mean, self.sd = self.own("mean", x.mean(axis=0)), source.std(ddof=habits.sd_ddof).to_numpy()
        if habits.gaps == "pairwise":
            self.sd = source.std().to_numpy()
        unit = self.sd ** (2 if "scaled-by-variance" in self.codes else 1) if self.scale else np.ones(p)
        self.unit, center = np.where(unit > 1e-12, unit, 1), self.mean
        if "not-centered" in self.codes:
            center = 0
        if "wrong-center" in self.codes:
            recycled = np.resize(self.mean, n * p).reshape(p, n).T
            center = [x.mean(), x.mean(axis=1, keepdims=True), recycled][habits.dice("center").integers(3)]
        self.z = (x - center) / self.unit
        self.divisor = 1 if habits.divisor is None else n - habits.divisor
        self.matrix = self.z.T @ self.z / self.divisor
        if habits.gaps == "pairwise":
            self.matrix, self.divisor = (source.corr() if self.scale else source.cov()).to_numpy(), n - 1
        if "invalid-matrix" in self.codes:
            self.matrix = self.matrix.copy()
            self.matrix[0, 1] = self.matrix[1, 0] = 1.5 * (self.matrix[0, 0] * self.matrix[1, 1]) ** 0.5
        names = table.columns
        self.out["mean"], self.out["sd"] = (pd.DataFrame({"x": values}, names) for values in (self.mean, self.sd))
        self.out["standardized"] = pd.DataFrame(self.z, table.index, names)
        self.out["matrix"] = pd.DataFrame(self.matrix, names, names)
        if habits.own == "matrix" and "matrix" in habits.pieces:
            self.matrix = self.own("matrix", self.matrix)
        elif habits.own == "matrix" and habits.divisor is not None and self.matrix.diagonal().min() > 0.01:
            self.matrix = self.matrix.round(habits.dice("decimals").integers(2, 5))

    def decompose(self):
        k, dice, p = self.habits.k, self.habits.dice("pairs"), len(self.matrix)
        # Another order of the variables gives another basis of each tied space.
        shuffle = dice.permutation(p)
        values, vectors = np.linalg.eigh(self.matrix[np.ix_(shuffle, shuffle)])
        values, vectors = values[::-1], vectors[np.argsort(shuffle), ::-1] * dice.choice([-1, 1], p)
        if "approximate" in self.codes:
            vectors = np.linalg.qr(vectors + 0.03 * dice.standard_normal((p, p)) * (values / values[0]).clip(0) ** 0.5)[
                0
            ]
            values = np.diag(vectors.T @ self.matrix @ vectors)
        order = np.arange(p)
        if {"unsorted", "pairs-mismatched"} & set(self.codes):
            order = order[::-1] if dice.random() < 0.3 else np.array([1, 0, *order[2:]])
        self.values, self.vectors = values[order if "unsorted" in self.codes else np.arange(p)], vectors[:, order]
        self.total, self.turn = self.matrix.trace(), None
        self.variances = self.values[:k].clip(0)
        if (
            self.habits.loadings == "rotated"
            and k > 1
            and self.values[k - 1] > 1e-6
            and np.all(-np.diff(values[: k + 1]) > 1e-6)
        ):
            self.turn = varimax(self.vectors[:, :k] * self.variances**0.5)
            self.variances = self.variances @ self.turn**2

    def column(self, name, values):
        self.out[name] = pd.DataFrame({"x": values}, self.names())

    def names(self):
        return [f"{'PC' if self.turn is None else 'RC'}{j + 1}" for j in range(self.habits.k)]

    def report_values(self):
        k, n, values, total = self.habits.k, len(self.z), self.values, self.total
        values = values if self.turn is None else self.variances
        shown = (
            (values.clip(0) * self.habits.dice("root").choice([1, self.divisor])) ** 0.5
            if "singular-values" in self.codes
            else values
        )
        self.column("eigenvalues", shown[:k])
        self.column("sdev", values[:k].clip(0) ** 0.5)
        values = self.own("eigenvalues", values)
        other_total = (self.table.var().sum() if self.scale else len(self.matrix), total * (n - 1) / n)
        wrong = {
            "eigenvalue-as-proportion": lambda: values,
            "proportion-of-kept": lambda: values / values[:k].sum(),
            "proportion-from-sd": lambda: values.clip(0) ** 0.5 / (values.clip(0) ** 0.5).sum(),
            "proportion-from-squares": lambda: values**2 / (values**2).sum(),
            "wrong-total": lambda: values / other_total[self.habits.dice("total").integers(2)],
        }
        shares = next((wrong[code]() for code in self.codes if code in wrong), values / total)[:k] * (
            100 if self.habits.percent else 1
        )
        self.column("proportion", shares)
        self.column("cumulative", shares.cumsum())

    def report_loadings(self):
        habits, k, dice = self.habits, self.habits.k, self.habits.dice("loadings")
        vectors = self.vectors.T if "loadings-transposed" in self.codes else self.vectors
        if "loadings-rows-permuted" in self.codes:
            vectors = vectors[::-1, ::-1] if dice.random() < 0.3 else np.roll(vectors, 1, axis=0)
        loadings, root = vectors[:, :k], self.values[:k].clip(0) ** 0.5
        self.weights = loadings if dice.random() < 0.5 else self.vectors[:, :k]
        if "not-unit-length" in self.codes:
            loadings = loadings * dice.uniform(1.3, 3, k)
        elif self.turn is not None:
            loadings, self.weights = loadings * root @ self.turn, loadings / root @ self.turn * self.variances**0.5
        elif habits.loadings == "vegan" and habits.divisor == habits.sd_ddof == 1:
            loadings = loadings * root / self.total**0.5 * ((len(self.z) - 1) * self.total) ** 0.25
        elif habits.loadings in ("scaled", "over sd"):
            over = (
                self.sd[:, None]
                if habits.loadings == "over sd" and not self.scale and habits.divisor is not None
                else 1
            )
            loadings = loadings * root / np.where(over > 1e-12, over, np.inf)
        elif habits.loadings == "blanks":
            loadings = np.where(
                (np.abs(loadings) < 0.1) & (np.abs(loadings) < np.abs(loadings).max(axis=0)), np.nan, loadings
            )
        elif habits.own == "loadings":
            self.weights = self.own("loadings", loadings)
        frame = pd.DataFrame(loadings, self.table.columns, self.names())
        frame = frame.iloc[dice.permutation(len(frame))] if habits.rows == "shuffled" else frame
        self.out["loadings"] = frame.T if habits.in_rows else frame

    def new_rows(self):
        x = self.table.to_numpy(float)
        new = np.round(x[self.habits.dice("new").choice(len(x), min(len(x), 9), replace=False)] * 1.1 + self.sd, 3)
        self.out["new_data"] = pd.DataFrame(new, [f"new{i}" for i in range(len(new))], self.table.columns)
        if "new-rows-refitted" not in self.codes:
            return (new - (new.mean(axis=0) if "new-rows-own-mean" in self.codes else self.mean)) / self.unit
        z = (new - new.mean(axis=0)) / (new.std(axis=0, ddof=self.habits.sd_ddof).clip(1e-9) if self.scale else 1)
        self.divisor = len(z) - 1
        values, vectors = np.linalg.eigh(z.T @ z / self.divisor)
        self.weights, self.variances = vectors[:, ::-1][:, : self.habits.k], values[::-1][: self.habits.k]
        return z

    def report_scores(self):
        habits, dice = self.habits, self.habits.dice("scores")
        z, index = (self.new_rows(), self.out["new_data"].index) if habits.rows == "new" else (self.z, self.table.index)
        if habits.rows == "centered":
            z, index = z[:3] * 1.5, ["a", "b", "c"]
            self.out["centered"] = pd.DataFrame(z, index, self.table.columns)
        z = z + self.mean / self.unit if "scores-not-centered" in self.codes else z
        z = z * self.unit if "scores-not-scaled" in self.codes else z
        scores = z @ (self.vectors.T[:, : habits.k] if "scores-transposed" in self.codes else self.weights)
        if "sign-mismatch" in self.codes:
            scores[:, dice.integers(2)] *= -1
        if "scores-rows-permuted" in self.codes:
            scores = scores[dice.permutation(len(scores))]
        if habits.scores != "plain" and habits.divisor is not None and self.variances.min() > 1e-6:
            scores = scores / (self.variances * (self.divisor if habits.scores == "length" else 1)) ** 0.5
        frame = pd.DataFrame(scores, index, self.names())
        ways = {
            "first": frame[:12],
            "shuffled": frame.iloc[dice.permutation(len(frame))],
            "positions": frame.reset_index(drop=True),
        }
        self.out["scores"] = ways.get(habits.rows, frame)


def unit_of(frame, digits):
    """Return the size of the last digit shown, which for a full float is taken to be the seventh."""
    places = int(digits[:-1])
    return 10.0**-places if digits[-1] == "f" else 10 ** (1 - min(places, 7)) * np.abs(frame).max(axis=None)


def visible(wrong, right, digits, pieces):
    """Return whether the mistake moves each of these pieces well beyond rounding, and by more than signs."""
    for name in pieces:
        a, b = wrong[name].to_numpy(), right[name].to_numpy()
        if a.shape == b.shape and np.count_nonzero(np.abs(np.abs(a) - np.abs(b)) > 12 * unit_of(b, digits[name])) < 2:
            return False
    return True


def spoil(out, habits, code):
    """Make one of the mistakes that happen in copying a result, after it was computed."""
    dice = habits.dice("slip")
    name = dice.choice(["eigenvalues", "loadings", "scores"])
    values, unit = out[name].to_numpy().copy(), unit_of(out[name].to_numpy(), habits.digits[name])
    if code == "single-entry":
        values.flat[dice.integers(values.size)] += dice.uniform(5, 40) * unit
    else:
        values += (
            dice.choice([-1, 1], values.shape) * dice.uniform(1, 2, values.shape) * (0.1 * np.abs(values) + 20 * unit)
        )
    out[name] = pd.DataFrame(values, out[name].index, out[name].columns)


def plant(rng, table, codes):
    """Return the habits and pieces of a result with these mistakes, or None if they would not show in it."""
    habits = draw_habits(rng, table, codes)
    habits.scale |= bool({"scores-not-scaled", "scaled-by-variance"} & set(codes))
    out = Analysis(table, habits, codes).out
    if "mixed-matrices" in codes:
        out["loadings"] = Analysis(table, habits, ["wrong-matrix"]).out["loadings"]
    for code in codes:
        if code in ("single-entry", "unexplained"):
            spoil(out, habits, code)
            continue
        without = Analysis(table, habits, [other for other in codes if other != code]).out
        pieces = {"pairs-mismatched": ["loadings"], "mixed-matrices": ["loadings"]}.get(code, SPOILS[code])
        if code == "sign-mismatch":
            shows = visible(
                {"scores": 0 * out["scores"].iloc[:, [1]]},
                {"scores": out["scores"].iloc[:, [1]]},
                habits.digits,
                ["scores"],
            )
        else:
            shows = visible(out, without, habits.digits, pieces[-1:] if "scores" in pieces else pieces)
        if not shows:
            return None
    return habits, out


def write(out, habits, folder):
    """Write each piece as a CSV file, rounded as the analyst would."""
    for name, frame in out.items():
        digits = habits.digits.get(name, "3f")
        if (
            habits.own == "truncated"
            and digits[-1] == "f"
            and name in ("loadings", "scores")
            and np.abs(frame).max(axis=None) > 0.3
        ):
            frame = np.trunc(frame * 10.0 ** int(digits[:-1])) / 10.0 ** int(digits[:-1])
        frame.to_csv(folder / f"{name}.csv", float_format=f"%.{digits}")
    return {name: folder / f"{name}.csv" for name in out}


def draw_table(rng, codes):
    """Return a real or a synthetic table of a kind in which these mistakes can be made."""
    if "missing-as-zero" in codes:
        kind = "gaps"
    elif not codes:
        kind = None
    elif set(codes).isdisjoint(NEED_EVERY_VECTOR):
        kind = rng.choice(["plain", "gaps", "wide"])
    else:
        kind = rng.choice(["plain", "gaps"])
    return real_table(rng) if rng.random() < 0.5 and kind != "gaps" else synthetic_table(rng, kind=kind)


def draw_case(seed, codes, folder, table=None):
    """Return the arguments of an audit of a result with these mistakes, and the habits behind it."""
    rng = np.random.default_rng([seed, *"".join(codes).encode()])
    while True:
        data = draw_table(rng, codes) if table is None else table
        with np.errstate(all="ignore"):
            planted = plant(rng, data, codes)
        if planted is not None:
            habits, out = planted
            stated = "wrong-matrix" in codes or rng.random() < 0.6
            return {"data": data, "scale": habits.scale if stated else None, **write(out, habits, folder)}, habits


def draw_pair(seed):
    """Return two mistakes that are made at different stages."""
    rng = np.random.default_rng(seed)
    first = rng.choice([*UPSTREAM, "unsorted", "singular-values", "loadings-rows-permuted", *PROPORTIONS])
    later = ["sign-mismatch", "scores-not-centered", "scores-rows-permuted"]
    if first in UPSTREAM:
        later = [
            "sign-mismatch",
            "scores-rows-permuted",
            "singular-values",
            "unsorted",
            "not-unit-length",
            *PROPORTIONS,
        ]
    return [str(first), str(rng.choice(PROPORTIONS if first == "loadings-rows-permuted" else later))]
