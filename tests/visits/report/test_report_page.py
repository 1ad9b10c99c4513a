"""The report in a real browser: as a file, on a phone, in print, and inside a notebook's page."""

import re

import pytest
from simpy_clinic import Clinic

from suavez import Group, Policy

pytestmark = pytest.mark.slow
LABELS = ["<img src=x onerror=alert(1)>", "</style><script>alert(2)</script> $\\bad{$ &amp;"]


@pytest.fixture(scope="module", params=["en", "pt"])
def saved(request, tmp_path_factory):
    policy = Policy([Group(LABELS[0], min_age=60), Group(LABELS[1])])
    log = Clinic(elders_first=True).log(policy=policy)
    path = tmp_path_factory.mktemp("report") / "report.html"
    return path, log.report(path, within=15, lang=request.param)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1100, "height": 700})
    complaints = []
    for event in "dialog", "pageerror", "console", "requestfailed":
        page.on(event, lambda what: complaints.append(what))
    yield page
    page.close()
    assert complaints == []


def check_whole(page):
    assert page.locator("h2").count() == 6
    assert set(LABELS) <= set(page.locator("tbody th").all_inner_texts())
    assert LABELS[1] in page.locator("dl").inner_text()
    assert page.locator("script").count() == 0
    pictures = page.evaluate("[...document.images].map(img => img.naturalWidth > 0 && !!img.alt)")
    assert pictures == [True] * 3


def test_the_file_needs_no_other_and_labels_stay_text(page, saved):
    path, _ = saved
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    check_whole(page)
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def test_it_fits_a_phone_and_three_sheets(page, saved):
    page.goto(saved[0].as_uri())
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 3
    # What is between the margins of A4. A table that scrolls would be cut off in print.
    page.set_viewport_size({"width": 672, "height": 700})
    page.emulate_media(media="print")
    overflows = "tables => tables.filter(each => each.scrollWidth > each.clientWidth).length"
    assert page.eval_on_selector_all(".table", overflows) == 0


def test_in_a_dark_notebook_it_keeps_its_style_to_itself(page, saved):
    theirs = "body { color: rgb(1, 1, 1) } .output p, .output td { color: white; margin: 9px }"
    body = f'<p id="own">text</p>{saved[1]._repr_html_()}'
    page.set_content(f'<style>{theirs}</style><div class="output">{body}</div>')
    check_whole(page)
    style = "each => [getComputedStyle(each).color, getComputedStyle(each).margin]"
    assert page.locator("#own").evaluate(style) == ["rgb(255, 255, 255)", "9px"]
    assert page.locator("td").first.evaluate(style) == ["rgb(27, 33, 41)", "0px"]
