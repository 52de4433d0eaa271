from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib import pyplot

import truepca
from truepca.present.plots import write_plot


@pytest.mark.parametrize("kind", ["biplot", "heatmap", "scores"])
def test_names_stay_text(hostile, kind, tmp_path):
    write_plot(hostile.model, kind, tmp_path / "plot.svg", color="<i>$g^$")
    texts = {element.text for element in ElementTree.parse(tmp_path / "plot.svg").findall(".//{*}text")}
    assert set(hostile.variables[:-1]) <= texts
    assert any(text.startswith("long name") and "…" in text for text in texts if text)


def test_a_letter_that_no_font_has_gets_a_notice_except_in_svg(tmp_path):
    model = truepca.pca({"a\U000f0001": [1, 2, 4], "b": [2, 1, 7]}).model
    assert [notice.code for notice in write_plot(model, "circle", tmp_path / "a.pdf")] == ["missing-font"]
    assert write_plot(model, "circle", tmp_path / "a.svg") == ()


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"), ("a.svg", b"<?xml")])
def test_files_are_of_their_kind_whatever_the_users_settings(iris, tmp_path, name, start):
    with matplotlib.rc_context({"text.usetex": True}):
        write_plot(iris.model, "scree", tmp_path / name, color="Species", components=(1, 2))
        assert matplotlib.rcParams["text.usetex"]
    assert (tmp_path / name).read_bytes().startswith(start)
    assert not pyplot.get_fignums()
