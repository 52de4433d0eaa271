"""Layouts of real files, with invented values. Where one is refused, the refusal's advice is followed."""

import ast
import re

import numpy as np
import pytest
from inspecting import said, values
from numpy.testing import assert_array_equal

import truepca
from truepca.base import InputError
from truepca.tables import ReadOptions, open_table

pytestmark = pytest.mark.usefixtures("either_length")

X = np.random.default_rng(0).normal(20, 3, (200, 6)).round(2)


def rows(form, n=12, start=0):
    """Return n lines of this form, in which {0} to {5} are numbers, {i} counts and {day} is a date."""
    days = np.datetime64("2031-01-01") + np.arange(len(X))
    return "".join(form.format(*X[i], i=i, day=days[i]) + "\n" for i in range(start, start + n))


def advised(path, message):
    """Return each set of arguments that the file's refusal suggests."""
    with pytest.raises(InputError, match=message) as refusal:
        values(open_table(path))
    if lines := re.findall(r"header=(\d+)", str(refusal.value)):
        return [{"options": ReadOptions(header=int(line))} for line in lines]
    return [{"exclude": ast.literal_eval(re.search(r"exclude=(\[.*\])", str(refusal.value))[1])}]


LISTS = "".join(f"g{i}\t{';'.join(['7'] * (1 + i % 9))}\t{X[i, 0]}\t{X[i, 1]}\n" for i in range(12))
METADATA = "About,Short rate,Long rate\nUnit:,pct,pct\nFactor:,1,1\nMoney:,NA,NA\nKey: ,Z/a,Z/b\n"
READ = {
    "lists between tabs": ("# made by a tool\ngene\tfrom\ta\tb\n" + LISTS, "a b"),
    "lists between tabs, no header": (LISTS, "x3 x4"),
    "lists between commas": ("gene,from,a,b\n" + LISTS.replace("\t", ","), "a b"),
    "a position in one cell": ("at\ta\tb\n" + rows("{3} {4} {5}\t{0}\t{1}"), "a b"),
    "spaces, then a tab": (rows('{0}    {1}   {2}\t"grey heron {i}"'), "x1 x2 x3"),
    "spaces and tabs under names": ("a b\tc\tbird\n" + rows('{0}    {1}   {2}\t"grey heron {i}"'), "a b c"),
    "rows of metadata": (METADATA + "Day,a,b\n" + rows("{day},{0},{1}"), "a b"),
    "codes above dates": ("day,a,b\nfactors,1,0\ntransform,5,2\n" + rows("{day},{0},{1}"), "a b"),
    "numbering above": ("No.,1,2,3,4,5,6\ntown,a,b,c,d,e,f\n" + rows("t{i},{0},{1},{2},{3},{4},{5}"), "a b c d e f"),
    "numbering below": ("a,b,c,d,e,f\n(1),(2),(3),(4),(5),(6)\n" + rows("{0},{1},{2},{3},{4},{5}"), "a b c d e f"),
    "the year of each column": ("town,a,b,c,d\nYear,2010,2012,2012,2009\n" + rows("t{i},{0},{1},{2},{3}"), "a b c d"),
    "types under wavelengths": ("tissue,15.5,14.6\nd,c,c\nclass\n" + rows("bark,{0},{1}"), "15.5 14.6"),
    "types and roles": ("a\tb\tsize\tkind\nc\tc\tc\td\n\t\tmeta\tclass\n" + rows("{0}\t{1}\t{2}\t{i}"), "a b"),
    "names over two lines": ('"a\n(mm)",b\n' + rows("{0},{1}"), None),
    "years, with empty ones": (
        '"Source","WDI",\n\n"Updated","2031-01-01",\n\n"Country","1960","1961","1962",\n'
        + rows('"c{i}","","{0}","{1}",'),
        "1961 1962",
    ),
    "a header of years again": ("".join("town,2019,2020\n" + rows("t{i},{0},{1}", 6, i) for i in (0, 6)), "2019 2020"),
    "an indented footnote": ("town,a,b\n" + rows("t{i},{0},{1}") + ",*as measured in spring,\n", "a b"),
    "sections": (
        "town,a,b\nAsia\n" + rows("t{i},{0},{1}", 6) + "\nEurope\n" + rows("t{i},{0},{1}", 6, 6) + "\nThanks\n",
        "a b",
    ),
    "a line of sizes": ("12,5,sick,well\n" + rows("{0},{1},{2},{3},{4},{5}"), "x1 x2 x3 x4 x5 x6"),
    "phrases without quotes": (rows("{0}  {1}\tgrey heron", 6) + rows("{0}  {1}\towl", 6, 6), "x1 x2"),
    "phrases first": ("town\ta b\n" + rows("New York {i}\t{0} {1}", 6) + rows("Oslo\t{0} {1}", 6, 6), "a b"),
    "names between spaces": ("a b\n" + rows("{0}\t{1}"), "a b"),
    "names in a comment": ("% made by a tool\n% a b\n" + rows("{0} {1}"), "a b"),
    "names in apostrophes": ("'a','b'\n" + rows("{0},{1}"), "a b"),
    "a line for each name": ("Cores\n3\na m  depth of the core\nb\nc - ratio a to b\n" + rows("{0} {1} {2}"), "a b c"),
    "paragraphs in quotes": (
        "note,a,b\n" + rows('"Run {i} of 12 went well\n\n' + "1 2 3 4\n" * 15 + '",{0},{1}'),
        "a b",
    ),
    "lists in quotes": ("v,a,b\n" + rows('"[{2}, {3}, {4}, {5}, {2}, {3}, {4}]",{0},{1}'), "a b"),
    "one unit": ("town,a,b\n,,kg\n" + rows("t{i},{0},{1}"), "a b"),
    "classes of samples": ("Sample,a,b\nLabel,0,1\n" + rows("m{i},{0},{1}"), "a b"),
    "maturities": ("Date,0.25,0.5,1\n" + rows("{day},{0},{1},{2}"), "0.25 0.5 1"),
    "metadata above quarters": (
        "Title,a,b\nID,AB,CD\nSign,£,\nUnit,m,%\nNotes,,\n" + rows("20{i:02} Q1,{0},{1}"),
        "a b",
    ),
    "counts among the metadata": (
        ",Men,Women\nUnit,000,000\nKind,Trend,Trend\nMonth,1,1\nCount,540,540\nID,a,b\n" + rows("{day},{0},{1}"),
        "a b",
    ),
    "a station": ("Lat,Lon,Height\n33.1,-112.1,350\na,b,c\n" + rows("{0},{1},{2}"), "a b c"),
    "units under a heading like a key": ("Group,a,b\n,kg,cm\n" + rows("t{i},{0},{1}"), "a b"),
    "a spacer": ("town,a,b,,c,d\n" + rows("t{i},{0},{1},,{2},{3}"), "a b c d"),
    "the labels again": ("town,a,b,,town,c\n" + rows("t{i},{0},{1},,t{i},{2}"), "a b c"),
}


@pytest.mark.parametrize("layout", READ)
def test_a_layout_needs_no_option(saved, layout):
    text, names = READ[layout]
    table = open_table(saved(text))
    found = values(table)
    assert table.variables == (tuple(names.split()) if names else ("a (mm)", "b"))
    assert_array_equal(found, X[:12, : len(table.variables)])


def test_wavelengths_under_the_names_are_no_row(saved):
    spectra = np.hstack([X[:12], X[12:24]])
    lines = [[f"v{j}" for j in range(12)], range(400, 424, 2), *spectra]
    assert_array_equal(values(open_table(saved("".join(",".join(map(str, row)) + "\n" for row in lines)))), spectra)


def test_the_index_name_under_two_rows_of_names_is_no_row(saved):
    table = open_table(saved(",A,A,B\n,x,y,x\ntown,,,\n" + rows("t{i},{0},{1},{2}")))
    assert_array_equal(values(table), X[:12, :3])
    assert table.variables == ("A x", "A y", "B x")


def test_a_row_of_gaps_before_the_labels_come_round_again_is_no_title(saved):
    week = "Mon,1,2\nTue,3,5\nWed,4,4\nSun,,\n"
    assert len(values(open_table(saved("day,a,b\n" + week * 3)))) == 12


def test_a_survey_with_one_reply_has_one_row(saved):
    text = 'Began,Q1,Q2\nWhen,I like it,It is fair\n"{""K"":""b""}","{""K"":""1""}","{""K"":""2""}"\n2031-03-01,2,3\n'
    with pytest.raises(InputError, match=r"two complete rows.* 1 of 1"):
        truepca.pca(saved(text))


def test_a_word_is_missing_only_if_it_fills_whole_rows(saved):
    text = "day,a,b\n" + rows("{day},{0},{1}") + "2031-02-01,ND,ND\n"
    table = open_table(saved(text))
    assert_array_equal(values(table), [*X[:12, :2], [np.nan] * 2])
    assert "'ND' as missing" in said(table)
    with pytest.raises(InputError, match="'ND'"):
        values(open_table(saved(text + "2031-02-02,1.5,ND\n")))


def test_the_flags_of_eurostat_are_dropped(saved):
    table = open_table(saved("unit,geo\\time\t2031 \t2032 \nI,AT\t60 \t75 b\nI,BE\t: c\t1.5 ep\r\nI,CZ\t: \t9 \n"))
    assert_array_equal(values(table), [[60, 75], [np.nan, 1.5], [np.nan, 9]])
    assert "flags ('b', 'c' and 'ep')" in said(table)


@pytest.mark.parametrize("n", [5, 150])
@pytest.mark.parametrize(
    ("header", "between"),
    [
        ("town,a,b", "\n\n  Plain gains\ntown,a,b"),
        ("town,a,b", "\nGains of the second year\n\ntown,a,b"),
        ("town,a,b", ",,\nWomen,,\ntown,a,b"),
        ("town,a,b", "Table 2: the other towns\ntown,a,b"),
        ("town,2019,2020", "\nThe later two years\ntown,2021,2022"),
        ("town,a,b", ",,\ntown,c,d"),
    ],
)
def test_stacked_tables_are_refused(saved, header, between, n):
    path = saved(f"{header}\n{rows('t{i},{0},{1}', n)}{between}\n{rows('t{i},{2},{3}', 130)}\nLast\nu,v\n1,2\n")
    for arguments, expected in zip(advised(path, "several tables"), [X[:n, :2], X[:130, 2:4]], strict=True):
        table = open_table(path, **arguments)
        assert_array_equal(values(table), expected)
        assert len(table.labels()) == len(expected) and "where another table starts" in said(table)


def test_a_short_table_above_a_wider_one_can_be_chosen(saved):
    path = saved(f"a,b\n{rows('{0},{1}', 4)}\ntown,c,d,e\n{rows('t{i},{2},{3},{4}', 30)}")
    for arguments, expected in zip(advised(path, "starts on line 1"), [X[:4, :2], X[:30, 2:5]], strict=True):
        assert_array_equal(values(open_table(path, **arguments)), expected)


def test_a_second_table_without_a_header_shows_by_its_labels(saved):
    path = saved(f"town,a,b\n{rows('t{i},{0},{1}')}\nWomen\n{rows('t{i},{2},{3}')}")
    with pytest.raises(InputError, match="another starts on line 15"):
        values(open_table(path))


@pytest.mark.parametrize("row", ["Peru;1;2", "Peru 1 2"])
def test_a_row_with_another_separator_is_no_note(saved, row):
    with pytest.raises(InputError, match=r"Line 14 .* 1 cell"):
        values(open_table(saved(f"town,a,b\n{rows('t{i},{0},{1}')}{row}\n")))


@pytest.mark.parametrize(
    "text",
    [
        "a,b,,a,b\n" + rows("{0},{1},,{2},{3}"),
        "a,b,,c,d\n" + rows("{0},{1},,{2},{3}", 8) + rows("{0},{1},,,", 4, 8),
        "town,a,b,,firm,c\n" + rows("t{i},{0},{1},,f{i},{2}"),
    ],
)
def test_tables_side_by_side_are_refused(saved, text):
    path = saved(text)
    assert_array_equal(values(open_table(path, **advised(path, "side by side")[0])), X[:12, :2])


@pytest.mark.parametrize("sep", "\t| ")
def test_hundreds_beside_numbers_with_three_decimals_are_ambiguous(saved, sep):
    text = "a,b\n850,3\n1.200,5\n990,4\n2.450,8\n".replace(",", sep)
    with pytest.raises(InputError, match=r"'1\.200'.*ambiguous"):
        values(open_table(saved(text)))
    for mark, second in ((",", 1200), (".", 1.2)):
        assert values(open_table(saved(text), options=ReadOptions(decimal=mark)))[1, 0] == second
    assert values(open_table(saved(text.replace("8\n", "8.5\n"))))[1, 0] == 1.2


def test_utf_16_without_its_mark_is_refused_until_it_is_named(saved):
    path = saved("a,b\n1,2\n3,5\n", encoding="utf-16-le")
    with pytest.raises(InputError, match=r"not text.*encoding"):
        open_table(path)
    assert_array_equal(values(open_table(path, options=ReadOptions(encoding="utf-16-le"))), [[1, 2], [3, 5]])


def test_a_station_file_with_flags_and_a_trailing_word(saved, either_length):
    flagged = {7: "   9.5*  40.0#", 38: "   9.5   40.0#  Provisional"}
    lines = [f"{1990 + i // 12} {i % 12 + 1:3}{flagged.get(i, f'{i % 7:6.1f} {i % 11:6.1f}')}" for i in range(40)]
    table = open_table(saved("\n".join(["yyyy  mm  tmax    sun", *lines])))
    assert values(table)[[7, 38]].tolist() == [[9.5, 40], [9.5, 40]] and table.variables == ("tmax", "sun")
    assert "# and * dropped" in said(table) and "last word of line 40 skipped ('Provisional')" in said(table)


def test_half_of_a_matrix_is_refused_as_one(saved):
    with pytest.raises(InputError, match=r"triangle.*from_matrix"):
        open_table(saved("1\n.5,1\n.4,.3,1\n.2,.6,.1,1\n.3,.2,.1,.4,1\n"))


def test_orange_types_are_heeded_where_none_is_continuous(saved):
    path = saved("name\thair\tlegs\nstring\td\td\nmeta\t\tclass\nwren\t0\t2\nbear\t1\t4\ncarp\t0\t0\n")
    with pytest.raises(InputError, match=r"no numeric column.*hair and legs \(category\)"):
        open_table(path)


def test_a_long_outage_does_not_hide_the_header(saved):
    down = "".join(f"{np.datetime64('2031-02-01') + i},,\n" for i in range(130))
    table = open_table(saved("Day,Station 7,\n,a,b\n" + rows("{day},{0},{1}") + down))
    assert table.variables == ("a", "b")
    assert_array_equal(values(table)[:12], X[:12, :2])


def test_parentheses_are_said_to_be_minus_signs(saved):
    path = saved("a,b\n" + rows("{0},{1}") + "(6)*,1\n")
    assert values(table := open_table(path))[-1, 0] == -6 and 'na=["(6)*"]' in said(table)
    assert np.isnan(values(open_table(path, options=ReadOptions(na=["(6)*"])))[-1, 0])


def test_vectors_that_are_written_as_text_are_named_as_such(saved):
    path = saved("name,embedding\n" + rows('t{i},"[{0}, {1}, {2}, {3}, {4}]"'))
    with pytest.raises(InputError, match=r'columns=\["embedding"\]'):
        values(open_table(path))
    assert_array_equal(values(open_table(path, columns=["embedding"])), X[:12, :5])
    with pytest.raises(InputError, match="vectors in 'embedding' were cut short"):
        values(open_table(saved("name,embedding\n" + rows("t{i},[{0} {1} ... {3} {4}]"))))
