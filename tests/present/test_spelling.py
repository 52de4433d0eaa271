from types import SimpleNamespace

import pytest

from truepca.present.spelling import spelled_out


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("utf-8", "λ₁ ≈ 2×10⁻¹², T², größe 東"),
        (None, "λ₁ ≈ 2×10⁻¹², T², größe 東"),
        ("cp1252", r"lambda1 ~ 2×10^-12, T², größe \u6771"),
        ("ascii", r"lambda1 ~ 2x10^-12, T^2, gr\xf6\xdfe \u6771"),
    ],
)
def test_only_what_the_encoding_lacks_is_spelled_out(encoding, expected):
    assert spelled_out("λ₁ ≈ 2×10⁻¹², T², größe 東", SimpleNamespace(encoding=encoding)) == expected
