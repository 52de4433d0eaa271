"""The reports in headless Chromium. Every test also asserts that nothing was requested and nothing went wrong."""

import numpy as np
import pytest

import truepca

CENTER = "e => { const box = e.getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / 2] }"
OVERFLOW = "document.documentElement.scrollWidth - innerWidth"


@pytest.fixture(scope="module")
def report(decathlon, tmp_path_factory):
    return decathlon.report(tmp_path_factory.mktemp("report") / "decathlon.html")


@pytest.fixture
def visit(browser):
    trouble, pages = [], []

    def open_page(path, width=1100, **options):
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options))
        page.set_default_timeout(10_000)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda r: r.url == path.as_uri() or r.url.startswith("data:") or trouble.append(r.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not trouble


def marks(page):
    return page.locator("#explorer .rows > *")


def name_under(page, mark):
    mark.scroll_into_view_if_needed()
    page.mouse.move(*mark.evaluate(CENTER))
    return page.locator("#tooltip:visible").inner_text().split("\n")


def test_the_page_is_in_order_and_its_figures_are_described(visit, report):
    page = visit(report)
    headings = ["Findings", "Figures", "Tables", "Notices", "Self-audit", "Methods", "To reproduce this"]
    assert page.locator("h2").all_inner_texts() == headings
    described = page.locator("figure > svg[role=img]").evaluate_all("all => all.map(e => e.ariaLabel)")
    assert len(described) == 10 and min(map(len, described)) > 30
    ids = page.locator("[id]").evaluate_all("all => all.map(e => e.id)")
    assert len(ids) == len(set(ids))
    assert page.locator("#audit .passed").count() == 5


def test_pointing_names_the_row_in_every_figure_of_rows(visit, report):
    page = visit(report)
    assert name_under(page, marks(page).first) == ["SEBRLE", "Decastar"]
    for figure in ("scores", "biplot", "outliers", "pairs"):
        # The larger group is drawn first, and its first row is the 14th of the table.
        assert name_under(page, page.locator(f"#{figure} g[clip-path] use").first) == ["Sebrle", "OlympicG"]
    page.mouse.move(0, 0)
    assert page.locator("#tooltip").is_hidden()


def test_the_controls_change_the_components_and_the_color(visit, report, decathlon):
    page = visit(report)
    assert page.locator("#legend").inner_text().split() == ["Competition", "Decastar", "OlympicG"]
    page.select_option("#color", label="None")
    page.select_option("#up", index=2)
    page.select_option("#across", index=2)  # swaps the two
    drawn = np.array(marks(page).evaluate_all(f"all => all.map({CENTER})")) * [1, -1]
    drawn -= drawn.mean(axis=0)
    scores = decathlon.scores[:, [2, 0]]
    np.testing.assert_allclose(drawn * scores.std() / drawn.std(), scores, atol=0.01)
    assert page.locator("#explorer .title").all_text_contents() == ["PC3 (14.0%)", "PC1 (32.7%)"]

    def fills():
        return len(set(marks(page).evaluate_all("all => all.map(e => e.getAttribute('fill'))")))

    assert fills() == 1
    page.select_option("#color", label="Score on PC2")
    assert fills() > 10


def test_a_phone_and_a_keyboard_can_name_rows(visit, report):
    page = visit(report, 360, has_touch=True)
    assert page.evaluate(OVERFLOW) == 0
    marks(page).first.scroll_into_view_if_needed()
    page.touchscreen.tap(*marks(page).first.evaluate(CENTER))
    assert page.locator("#tooltip:visible").inner_text().startswith("SEBRLE")
    for _ in range(2):
        page.locator("#explorer > svg").press("ArrowRight")
    assert page.locator("#tooltip:visible").inner_text().startswith("CLAY")


def test_it_prints_without_controls_and_reads_without_scripts(visit, report):
    page = visit(report, 680)
    page.emulate_media(media="print")
    assert page.locator("#across").is_hidden() and page.evaluate(OVERFLOW) == 0
    assert visit(report, java_script_enabled=False).locator("figure:visible").count() == 9


def test_names_stay_text(visit, hostile, tmp_path):
    page = visit(hostile.report(tmp_path / "hostile.html"), 360)
    assert page.locator("b, img").count() == 0 and page.evaluate(OVERFLOW) == 0
    assert all(name.strip() in page.locator("#tables").inner_text() for name in hostile.variables)
    assert set(hostile.variables[:-1]) <= set(page.locator("#heatmap text").all_text_contents())
    assert name_under(page, marks(page).first) == ["<b>bold</b> 0", "<b>bold</b>"]


def test_one_component_is_drawn_against_the_row(visit, tmp_path):
    page = visit(truepca.pca([[1, 2], [2, 1], [5, 7]], n_components=1).report(tmp_path / "one.html"))
    assert page.locator("#explorer .title").all_text_contents()[1] == "Row"
    assert name_under(page, marks(page).last) == ["row 3"]


def test_the_audit_has_a_page(visit, tmp_path):
    truepca.audit(eigenvalues=[5, 3, 2], proportion=[5, 3, 2]).report(tmp_path / "audit.html")
    page = visit(tmp_path / "audit.html", 360)
    assert page.locator(".verdict.wrong").count() == 1 and page.evaluate(OVERFLOW) == 0
    assert page.locator("h2 code").all_inner_texts() == ["eigenvalue-as-proportion"]
    assert page.locator(".checks dt").count() == 5


def test_the_steps_have_a_page(visit, tmp_path):
    truepca.steps({"<b>a</b>": [11, 12, 13], "$x^$": [1, 3, 5]}, scale=False).report(tmp_path / "steps.html")
    page = visit(tmp_path / "steps.html", 360)
    assert page.locator("math msqrt").count() and page.evaluate(OVERFLOW) == 0
    assert page.locator("b").count() == 0 and "<b>a</b>" in page.locator("main").inner_text()
