import pytest

from truepca.tables.files import delimited, stream, text_source
from truepca.tables.files.columnar import columnar_source


@pytest.fixture
def streaming(monkeypatch):
    """Treat every file as a long one: read through Arrow, a few rows at a time, and never held whole."""
    monkeypatch.setattr(text_source, "PIECE", 64)
    monkeypatch.setattr(delimited, "SMALL", 0)
    monkeypatch.setattr(columnar_source, "CELLS", 0)
    monkeypatch.setattr(stream, "SMALL", 0)


@pytest.fixture(params=["short", "long"])
def either_length(request):
    if request.param == "long":
        request.getfixturevalue("streaming")


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding) if isinstance(text, str) else text)
        return tmp_path / name

    return save
