"""Looking into a table as the engine does."""

import numpy as np


def values(table):
    blocks = table.fold(lambda block: [np.array(block.cells[:, :], dtype=float)], list.__add__)
    return np.concatenate(blocks)


def said(table):
    return " ".join(notice.message for notice in table.notices)
