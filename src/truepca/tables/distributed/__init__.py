"""This package holds tables whose rows stay on a Dask cluster: arrays, dataframes, and files that the workers read."""

from truepca.tables.distributed.cluster import connect
from truepca.tables.distributed.remote_sources import open_distributed, open_on_cluster

__all__ = ["connect", "open_distributed", "open_on_cluster"]
