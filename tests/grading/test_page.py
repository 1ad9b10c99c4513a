"""report.html in a real browser."""

import shutil

import pytest
from tools import PAIRS, SUM, grade_class, linux, make_class

pytestmark = [linux, pytest.mark.slow]
MARKUP = "<img src=x onerror=alert(1)>"


def test_sorting_filtering_and_text_that_stays_text(tmp_path):
    from playwright.sync_api import sync_playwright  # here, so that `make quick` need not import it

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    source = f"print(3) # </pre><script>alert(1)</script>{MARKUP}"
    files = {"Zeca/a.py": SUM, "Érica/a.py": source, f"{MARKUP}/a.py": "print(0)", "Davi/a.rar": ""}
    options = "--problem", make_class(tmp_path / "soma", PAIRS), "--lang", "pt"
    grade_class(make_class(tmp_path / "class", files), tmp_path / "out", *options)
    with sync_playwright() as playwright:
        page, complaints = playwright.chromium.launch(executable_path=chromium).new_page(), []
        for event in "dialog", "pageerror", "console":
            page.on(event, lambda what: complaints.append(what))
        page.goto((tmp_path / "out/report.html").as_uri())

        def shown():
            return page.locator("#class tbody th:visible").all_inner_texts()

        page.get_by_role("button", name="Estudante").click()
        assert shown() == [MARKUP, "Davi", "Érica", "Zeca"]
        page.get_by_role("button", name="Nota").click()
        assert shown() == ["Davi", MARKUP, "Érica", "Zeca"]
        page.get_by_role("button", name="Nota").click()
        assert shown() == ["Zeca", "Érica", MARKUP, "Davi"]
        page.select_option("#verdict", label="Resposta errada")
        assert shown() == ["Érica", MARKUP]
        page.fill("#search", "eri")
        assert shown() == page.locator(".student:visible h3").all_inner_texts() == ["Érica"]
        page.locator("#class a:visible").click()
        assert page.locator(".source:visible").inner_text().endswith(source)
        assert (page.locator("img").count(), complaints) == (0, [])
