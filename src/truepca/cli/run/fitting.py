"""From the arguments to a fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from truepca.api.fit import Fit
from truepca.api.pca import from_matrix, pca
from truepca.cli.console import Status
from truepca.cli.options import names, source
from truepca.cli.run.request import Request
from truepca.tables import Table, open_table


@contextmanager
def fitted(request: Request, status: Status) -> Iterator[Fit]:
    """The fit, whose rows can be read again until the block ends."""
    if request.scheduler:
        from truepca.tables.distributed import connect, open_on_cluster

        status.begin(f"Working on {request.scheduler}")
        with connect(request.scheduler):
            yield _of_table(request, open_on_cluster(source(request.files or []), **_choices(request)))
    elif request.files:
        status.begin(f"Analyzing {request.files[0]}" + " and others" * (len(request.files) > 1))
        yield _of_table(request, open_table(source(request.files), **_choices(request), progress=status))
    else:
        yield from_matrix(
            request.matrix,
            n=request.n,
            scale=request.correlation,
            n_components=request.n_components,
            mean=request.mean,
            sd=request.sd,
            options=request.read_options,
        )


def _choices(request: Request) -> dict[str, Any]:
    return {
        "columns": names(request.columns),
        "exclude": names(request.exclude),
        "weights": request.weights,
        "reserved": tuple(request.reserved),
        "options": request.read_options,
    }


def _of_table(request: Request, table: Table) -> Fit:
    return pca(
        table,
        scale=not request.covariance,
        n_components=request.n_components,
        missing=request.missing or "drop",
        observations=request.observations,
    )
