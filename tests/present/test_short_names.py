from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from truepca.present.short_names import shorten_all


def test_long_names_stay_distinct():
    names = [f"How satisfied are you with the {what} of the product that you bought?" for what in ("price", "taste")]
    assert shorten_all(names, 20) == ["…price of the produ…", "…taste of the produ…"]


def test_names_that_differ_in_two_places_stay_distinct():
    names = [
        f"How satisfied were you with the {thing} in the hotel on your {stay} visit to the city this year?"
        for thing in ("bed", "bar")
        for stay in ("first", "last")
    ]
    assert len(set(shorten_all(names, 28))) == 4


@given(st.lists(st.text("ab 東\u0301", max_size=60), max_size=6), st.integers(3, 30))
def test_shortened_names_fit_and_short_ones_stay_whole(names, width):
    for name, short in zip(names, shorten_all(names, width), strict=True):
        assert wcswidth(short) <= width
        assert short == name or wcswidth(name) > width
