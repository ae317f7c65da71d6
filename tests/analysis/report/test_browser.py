"""The report in Chromium: the jobs that a reader does with it."""

import re
import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest

from tests.analysis.report.troubled_study import ODD_GROUP, ODD_NOTE

pytestmark = pytest.mark.browser

UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
PIXELS_IN_A_MM = 96 / 25.4


@pytest.fixture(scope="module")
def browser(require):
    from playwright.sync_api import sync_playwright

    require(chromium := shutil.which("chromium"), "Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, results, tmp_path):
    """The report by itself, as if it had been mailed. It must need nothing else, and not fail."""
    address = shutil.copy(results / "report.html", tmp_path / "mailed.html").as_uri()
    problems, requests = [], set()
    page = browser.new_page()
    page.set_default_timeout(300_000)
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
    page.goto(address)
    yield page
    page.close()
    assert problems == []
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == {address}


def shown(page, cells, column):
    return float(page.text_content(f"{cells} [data-column={column}]").replace("−", "-"))


def table(results, name):
    return pd.read_csv(results / f"{name}.tsv", sep="\t")


def test_the_slider_shows_the_numbers_of_windows_tsv(page, results):
    expected = table(results, "windows").query("phase == 'conditioning' and group == 'C'")
    rat, places = expected["rat"].iloc[4], set()
    assert page.inner_text("#window-shown") == "120 s"
    page.select_option("#rat", rat)
    page.focus("#window")
    page.keyboard.press("Home")
    for window, rows in expected.groupby("window"):
        own, kept = rows[rows["rat"] == rat].iloc[0], rows[rows["rat"] != "R16"]
        assert page.inner_text("#window-shown") == f"{window} s"
        for name in ("pairs", "cs_alone", "us_alone", "empty", "p_us_given_cs", "delta_p"):
            assert shown(page, "#rat-windows", name) == pytest.approx(own[name], abs=0.00051)
        assert shown(page, "#rat-shares", "y") == pytest.approx(own["y"], abs=0.00051)
        mean = shown(page, "#group-windows tbody tr:nth-child(2)", "p_us_given_no_cs")
        assert mean == pytest.approx(kept["p_us_given_no_cs"].mean(), abs=0.00051)
        for kind, name in (("pair", "pairs"), ("lone US", "us_alone"), ("backward",) * 2):
            assert page.locator(f"#timeline [data-kind='{kind}']").count() == own[name]
        places.add((page.inner_html("#plane"), page.inner_html("#space")))
        page.keyboard.press("ArrowRight")
    assert [len(set(views)) for views in zip(*places, strict=True)] == [4, 4]
    assert ODD_NOTE in page.text_content("#amendments")
    assert ODD_GROUP in page.inner_text("#group-windows")


def test_back_and_reload_keep_the_controls_and_what_they_show_together(page, results):
    own = table(results, "windows").query("rat == 'R10' and phase == 'conditioning'")
    own = own.set_index("window").loc[240]
    page.focus("#window")
    page.keyboard.press("End")
    page.select_option("#rat", "R10")
    page.click("#saddle summary")

    def check():
        assert (page.input_value("#rat"), page.input_value("#window")) == ("R10", "3")
        assert page.inner_text("#window-shown") == "240 s"
        assert re.match(r"Rat R10 .* windows of 240 s", page.inner_text("#timeline-name"))
        assert shown(page, "#rat-windows", "empty") == own["empty"]
        assert page.is_visible("#space")

    check()
    page.goto("about:blank")
    page.go_back()
    check()
    page.reload()
    check()
    page.click("#rat-list >> text=R03")
    page.wait_for_selector("#rat-view")
    page.reload()
    check()
    assert page.inner_text("#rat-name") == "Rat R03"
    page.go_back()
    page.wait_for_selector("#rat-view", state="hidden")
    check()


def test_one_rat_is_found_by_its_name_its_flag_or_its_dot(page, results):
    listed = page.locator("#rat-list tbody tr:visible")
    page.fill("#rat-search", "unrecorded")
    assert listed.locator("a").all_inner_texts() == ["R01"]
    page.fill("#rat-search", "r16")
    ratio = table(results, "rats_all").set_index("rat")["ratio"]["R16"]
    assert listed.locator("td").all_inner_texts()[2:] == [f"{ratio:.3f}", "5", "excluded, amended"]
    page.keyboard.press("Enter")
    page.wait_for_selector("#rat-view")
    assert ODD_NOTE in page.inner_text("#rat-amendments")
    assert page.locator("#rat-sessions tbody tr").count() == 5
    trials = table(results, "ratios").query("rat == 'R16'").dropna(subset="ratio")
    points = page.locator("#rat-curves circle").all_text_contents()
    assert [float(text.split(": ")[1]) for text in points] == trials["ratio"].round(3).tolist()
    assert "test 2" in page.text_content("#rat-timeline")

    page.click("#flags li:has-text('Responses could not be seen for part') a")
    page.wait_for_selector("#rat-name:text('R01')")
    assert "the lever was dead" in page.inner_text("#rat-amendments")
    assert "This rat: test 1." in page.inner_text("#rat-flags")

    # The highest dot of the main figure is the rat with the highest ratio.
    dots = page.locator("#answer [data-rat]:visible")
    heights = dots.evaluate_all("dots => dots.map(dot => dot.getBoundingClientRect().top)")
    highest = dots.nth(heights.index(min(heights)))
    name = table(results, "figures/rats").set_index("rat")["ratio"].idxmax()
    assert (len(heights), highest.locator("title").text_content()) == (16, name)
    highest.click()
    page.wait_for_selector(f"#rat-name:text('{name}')")


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("rat 1", ["Rat 1"]),
        ("1", ["1", "Rat 1"]),
        ("No shock", ["1", "Rat 11"]),
        ("rat no", ["Rat 1", "Rat 11"]),
    ],
)
def test_a_whole_name_finds_only_its_own_rat_or_group(page, search, expected):
    page.locator("#rat-list tbody tr").evaluate_all(
        """(rows, names) => rows.forEach((row, place) => {
            const [rat, group] = names[place] ?? ["x", "y"];
            row.querySelector("a").textContent = rat;
            row.cells[1].textContent = group;
            row.cells[row.cells.length - 1].textContent = "none";
        })""",
        [["1", "no shock"], ["Rat 1", "1"], ["Rat 11", "no shock"]],
    )
    page.fill("#rat-search", search)
    assert page.locator("#rat-list tbody tr:visible a").all_inner_texts() == expected


def test_the_contents_bar_marks_the_last_section_once_it_is_chosen(page):
    page.click(".contents >> text=Methods")
    page.wait_for_function("location.hash === '#methods' && scrollY > 0")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.inner_text(".contents [aria-current]") == "Methods"


def test_a_figure_is_saved_from_the_page_alone(page):
    with page.expect_download() as download:
        page.click("#answer [data-save]")
    root = ElementTree.parse(download.value.path()).getroot()
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert ODD_GROUP in root.itertext()


def test_the_keyboard_alone_reaches_a_rat_a_fold_and_the_slider(page):
    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("[href='#rats']")
    page.keyboard.press("Enter")
    tab_to("#rat-list [href='#rat=R02']")
    page.keyboard.press("Enter")
    page.wait_for_selector("#rat-name:focus:text('R02')")
    tab_to("#behaviour summary")
    page.keyboard.press("Enter")
    assert page.locator("#behaviour details[open]").count() == 1
    tab_to("#window")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#window-shown") == "60 s"


def test_on_a_phone_the_slider_can_be_used_and_the_figures_read(page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.reload()
    page.click("#rat-list >> text=R02")
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    sizes = page.locator("figure text:visible").evaluate_all(
        """texts => texts.map(text => {
            const { a, b } = text.getScreenCTM();
            return Math.hypot(a, b) * parseFloat(getComputedStyle(text).fontSize);
        })"""
    )
    assert len(sizes) > 100
    assert min(sizes) > 9.5
    assert page.locator("#answer svg:visible").bounding_box()["width"] < 390
    # With the timeline in view, the slider has stayed on the screen, and nothing covers it.
    page.evaluate("document.getElementById('timeline').scrollIntoView({block: 'center'})")
    box = page.locator("#window").bounding_box()
    assert box["width"] > 140
    page.mouse.click(box["x"] + box["width"] - 3, box["y"] + box["height"] / 2)
    assert "windows of 240 s" in page.inner_text("#timeline-name")
    assert page.locator(".contents").bounding_box()["y"] == 0


@pytest.mark.parametrize(("paper", "millimetres"), [("A4", 210), ("Letter", 215.9)])
def test_printing_opens_every_fold_and_loses_no_column(page, paper, millimetres):
    page.click("#rat-list >> text=R01")
    page.evaluate(
        """addEventListener("beforeprint", () => {
            window.folded = document.querySelectorAll("details:not([open])").length;
        })"""
    )
    assert page.pdf(format=paper).startswith(b"%PDF")
    assert (page.evaluate("folded"), page.locator("details[open]").count()) == (0, 0)

    width = int((millimetres - 2 * 15) * PIXELS_IN_A_MM)
    page.set_viewport_size({"width": width, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate(UNFOLD)
    edges = page.locator("main :is(th, figure svg):visible").evaluate_all(
        "parts => parts.map(part => [part.textContent, part.getBoundingClientRect().right])"
    )
    assert "Verdict on the prediction" in dict(edges)
    assert [text for text, right in edges if right > width + 0.5] == []


def test_an_accessibility_checker_finds_nothing(page):
    from axe_playwright_python.sync_playwright import Axe

    page.click("#rat-list >> text=R01")
    page.evaluate(UNFOLD)
    # A figure is one labelled image, and its thousands of marks would take a minute to check.
    page.evaluate("document.querySelectorAll('.drawn svg').forEach(svg => svg.replaceChildren())")
    found = Axe().run(page).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
