import os
import shutil

import matplotlib
import numpy as np
import pandas as pd
import pytest
from references import data_path

import truepca

matplotlib.use("agg")

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")


@pytest.fixture(scope="session")
def iris():
    return truepca.pca(data_path("iris"))


@pytest.fixture(scope="session")
def decathlon():
    return truepca.pca(data_path("decathlon"), exclude=["Rank", "Points"])


@pytest.fixture(scope="session")
def hostile():
    """Variables, rows and groups all bear these names."""
    names = ["<b>bold</b>", "$x^$", "_a \"b\" 'c'", "Вес", "</script><img src=x>", "{{ 7*7 }}", "long name " * 30]
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(14, 7)), columns=names)
    frame.index = [f"{name} {i}" for i, name in enumerate(names * 2)]
    frame["<i>$g^$"] = names * 2
    return truepca.pca(frame)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("TRUEPCA_REQUIRE_BROWSER") == "1" else pytest.skip)("Chromium is not installed.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
