"""report.html in a real browser."""

import pytest
from tools import LONG_SUM, PAIRS, SUM, grade_class, make_class, run_main

from suavez.grading._running import sandbox

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>"
HOSTILE = f"print(3) # </pre><script>alert(1)</script>{MARKUP}"
EXERCISES = [f"lista{number}" for number in range(10)]
PROGRAMS = {
    "Zeca Vaz": {"lista0.py": SUM, "lista1.py": SUM},
    "Érica de Lima": {"lista0.py": HOSTILE},
    MARKUP: {"lista0.py": "\nprint(1 // 0)"},
    "Davi Reis": {"lista0.rar": ""},
    **{f"Turma {letter}": {"lista0.py": "print(0)"} for letter in "ABCDEFGHIJKLMNOPQRS"},
    **{f"Turma {letter}": {"lista0.py": f"{LONG_SUM}print(0)"} for letter in "TUVWXYZ"},
}
WORDS = {
    "en": ["has no score", "out of date", "not isolated", "look alike", "Weight", "Mark"],
    "pt": ["sem nota", "defasada", "não foram isolados", "programas parecidos", "Peso", "Nota"],
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """A class of 30 with unscored and stale grades, weights and no sandbox, in each language."""
    root = tmp_path_factory.mktemp("page")
    for id, (name, files) in enumerate(PROGRAMS.items(), 700):
        make_class(root / "class" / f"{name}_{id}_assignsubmission_file", files)
    options = [f"--problem={make_class(root / name, PAIRS)}" for name in EXERCISES]
    options += ["--weights", "lista0=91"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sandbox, "why_no_sandbox", lambda: "turned off")
        for lang in WORDS:
            grade_class(root / "class", root / lang, *options, "--lang", lang)
        make_class(root / "class/Zeca Vaz_700_assignsubmission_file", {"lista1.py": "print(0)"})
        for lang in WORDS:
            grade_class(root / "class", root / lang, *options, "--lang", lang, "--student", "701")
    return {lang: (root / lang / "report.html").as_uri() for lang in WORDS}


@pytest.fixture
def page(browser, reports):
    page = browser.new_page(viewport={"width": 1280, "height": 600})
    page.set_default_timeout(10_000)
    complaints = []
    for event in "dialog", "pageerror", "console":
        page.on(event, lambda what: complaints.append(what))
    page.goto(reports["en"])
    yield page
    page.close()
    assert complaints == []


def shown(page):
    return page.locator("#class tbody th:visible").all_inner_texts()


def cells(row):
    return [" ".join(text.split()) for text in row.locator("th, td").all_inner_texts()]


def wait_for_focus(page, selector):
    page.locator(f"{selector}:focus").wait_for()


IS_UNCOVERED = """element => {
    const box = element.getClientRects()[0];
    const top = document.elementFromPoint(box.left + 3, box.top + 3);
    return element.contains(top);
}"""
CUT_OFF = """elements => elements.filter(element => {
    const box = element.getBoundingClientRect();
    return !box.width || box.left < 0 || box.right > innerWidth
        || element.scrollWidth > element.clientWidth + 1;
}).map(element => element.textContent)"""
SCROLL_BOXES = """() => [...document.body.querySelectorAll("*")]
    .filter(element => /auto|scroll/.test(getComputedStyle(element).overflow)).length"""


@pytest.mark.parametrize("lang", WORDS)
def test_it_opens_with_the_exercises_and_then_what_needs_the_teacher(page, reports, lang):
    page.goto(reports[lang])
    unscored, stale, unisolated, identical, weight, mark = WORDS[lang]
    heading, first, *_ = page.locator("main > :first-child tr").all()
    assert (cells(heading)[1], cells(first)) == (weight, ["lista0", "91", "30", "1", "5"])
    tasks = page.locator("#tasks article")
    assert [unscored in tasks.nth(0).inner_text(), stale in tasks.nth(1).inner_text()] == [True] * 2
    assert tasks.nth(0).inner_text().count("lista0.rar") == 1
    assert tasks.filter(has_text=unisolated).locator("p").inner_text().count("Docker") == 1
    copies = tasks.filter(has_text=identical)
    assert copies.locator("a:visible").count() == 0
    copies.locator("summary").click()
    assert copies.locator("a:visible").count() == 7

    assert cells(page.locator("#class thead tr"))[1] == mark
    assert cells(page.locator("#class tr", has_text="Zeca"))[1] == f"– {stale}"  # noqa: RUF001
    assert cells(page.locator("#class tr", has_text="Davi"))[1] == "–"  # noqa: RUF001


def test_sorting_searching_and_filtering(page):
    page.get_by_role("button", name="Student").click()
    assert shown(page)[:3] == [MARKUP, "Davi Reis", "Érica de Lima"]
    for first_two in ["Davi Reis", "Zeca Vaz"], ["Érica de Lima", MARKUP]:
        page.get_by_role("button", name="Mark").click()
        assert shown(page)[:2] == first_two
    for words in "lima eri", "701":
        page.fill("#search", words)
        assert shown(page) == page.locator(".student:visible h3").all_inner_texts()
        assert shown(page) == ["Érica de Lima"]
    page.fill("#search", "")
    page.select_option("#verdict", label="Crashed")
    assert shown(page) == [MARKUP]


def test_a_program_has_its_name_its_line_and_a_way_back(page):
    page.select_option("#verdict", label="Crashed")
    for _ in range(2):
        page.locator("#class a:visible").click()
        wait_for_focus(page, ".program[open] > summary")
        program = page.locator(".program[open]")
        assert program.locator("summary").inner_text().startswith(MARKUP)
        assert program.locator("summary").evaluate(IS_UNCOVERED)
        assert program.locator("mark").all_inner_texts() == ["print(1 // 0)"]
        assert 'File "lista0.py", line 2' in program.inner_text()
        explanation, source = (program.locator(part) for part in (".explanation", ".source"))
        assert explanation.bounding_box()["x"] + 200 < source.bounding_box()["x"]
        program.locator("summary").click()
    page.locator("#class a:visible").click()
    page.locator("a:visible", has_text="Back to the table").click()
    wait_for_focus(page, "#class a")
    assert page.locator(":focus").evaluate(IS_UNCOVERED)


def test_filters_survive_back(page):
    page.fill("#search", "erica")
    page.locator("#class a:visible").click()
    assert page.locator(".source:visible").inner_text().strip() == HOSTILE
    assert page.locator("img").count() == 0
    page.go_back()
    assert shown(page) == ["Érica de Lima"]
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#search"), shown(page)) == ("erica", ["Érica de Lima"])


def test_a_link_opens_a_program_that_the_filter_hides(page):
    page.fill("#search", "erica")
    page.locator("#tasks a", has_text="Zeca Vaz").click()
    wait_for_focus(page, ".program[open] > summary")
    assert "has changed since it was graded" in page.locator(".program[open]").inner_text()


@pytest.mark.parametrize("lang", WORDS)
@pytest.mark.parametrize(
    ("media", "width"), [("screen", 1280), ("screen", 800), ("screen", 320), ("print", 718)]
)
def test_every_student_and_score_is_visible(page, reports, lang, media, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(media=media)
    page.goto(reports[lang])
    assert len(shown(page)) == 30
    assert page.locator("#class .result:visible").count() == 300
    assert page.locator("table :is(th, td), #class .result").evaluate_all(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(SCROLL_BOXES) == 0


def test_print_unfolds_names_and_keeps_only_the_open_programs(page):
    page.locator("#class a").first.click()
    wait_for_focus(page, ".program[open] > summary")
    page.emulate_media(media="print")
    assert page.locator(".program:visible").count() == 1
    assert page.locator("#tasks a", has_text="Turma Z").evaluate("link => link.checkVisibility()")


@pytest.mark.parametrize("width", [1280, 390])
def test_the_keyboard_reaches_every_score_and_its_focus_is_never_hidden(page, width):
    page.set_viewport_size({"width": width, "height": 500})
    links = page.locator("#class a")
    links.last.focus()
    # Going backwards is what would slide the focus under the table's heading.
    for _ in range(links.count() - 1):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").evaluate(IS_UNCOVERED)
    assert links.first.evaluate("link => link === document.activeElement")
    for selector in ".program[open] > summary", "#class a":
        page.keyboard.press("Enter")
        wait_for_focus(page, selector)
        page.keyboard.press("Tab")


TESTS = """import pytest
from area import half, words
def test_even(): assert half(4) == 2
def test_odd(): assert half(3) == 1.5
def test_words(): assert words() == "word " * 40
@pytest.mark.hidden
def test_negative(): assert half(-1) == -0.5
"""
WORDS_OF = "\ndef words(): return 'word ' * {}"
AREAS = {
    "Ana DAvila_1": "def half(n): return n // 2" + WORDS_OF.format(39),
    "Bia Reis_2": "def half(n): return abs(n) / 2" + WORDS_OF.format(40),
    "Caio Luz_3": "def half(n): return n / 0" + WORDS_OF.format(40),
}
WORKSHEET = """Identifier,Full name,Status,Grade,Maximum Grade
Participant 1,Ana D'Ávila,Submitted - 1 hour late,,10
Participant 2,Bia Reis,Submitted,9.5,10
Participant 3,Caio Luz,Submitted,,10
Participant 4,Duda D'Ávila,No submission,,10
"""


@pytest.fixture(scope="module")
def adjusted(tmp_path_factory):
    """A class on a pytest file, with a worksheet and an appeal, in each language."""
    root = tmp_path_factory.mktemp("adjusted")
    files = {f"class/{name}_assignsubmission_file/area.py": text for name, text in AREAS.items()}
    make_class(root, files | {"area/test_area.py": TESTS, "notas.csv": WORKSHEET})
    for lang in WORDS:
        options = f"--problem={root / 'area'}", f"--gradebook={root / 'notas.csv'}"
        grade_class(root / "class", root / lang, *options, "--lang", lang)
        run_main("adjust", root / lang, "--student=1", "--score=87.5", f"--comment={HOSTILE}")
    return {lang: (root / lang / "report.html").as_uri() for lang in WORDS}


@pytest.mark.parametrize(("lang", "hidden"), [("en", "hidden"), ("pt", "oculto")])
def test_tests_are_ranked_by_how_many_fail_them(page, adjusted, lang, hidden):
    page.goto(adjusted[lang])
    lines = page.locator(".tests .mistake")
    assert [" ".join(text.split()) for text in lines.locator("summary").all_inner_texts()] == [
        f"3 test_negative {hidden}",
        "2 test_odd",
        "1 test_words",
        "1 test_even",
    ]
    lines.nth(1).locator("summary").click()
    assert lines.nth(1).locator("a").all_inner_texts() == ["Ana DAvila", "Caio Luz"]
    lines.nth(1).locator("button").click()
    assert page.evaluate("String(getSelection())").endswith(" --problem area --when test_odd")


@pytest.mark.parametrize(
    ("lang", "ana", "bia"),
    [
        (
            "en",
            ["Ana DAvila late", "8.75", "87.5 Wrong answer adjusted from 25"],
            "7.50 9.5 in the gradebook",
        ),
        (
            "pt",
            ["Ana DAvila com atraso", "8,75", "87,5 Resposta errada ajustada; era 25"],
            "7,50 9.5 na planilha",
        ),
    ],
)
def test_an_adjusted_mark_shows_the_graders_score_and_its_comment(page, adjusted, lang, ana, bia):
    page.goto(adjusted[lang])
    assert cells(page.locator("#class tr", has_text="Bia"))[1] == bia
    page.select_option("#verdict", "adjusted")
    assert cells(page.locator("#class tbody tr:visible")) == ana
    page.locator("#class a:visible").click()
    assert page.locator(".program[open] .comment").inner_text().endswith(HOSTILE)
    assert page.locator("img").count() == 0


def test_whoever_sent_nothing_is_in_the_table_and_an_apostrophe_hides_nobody(page, adjusted):
    page.goto(adjusted["en"])
    for words in "davila", "d'ávila":
        page.fill("#search", words)
        assert shown(page) == ["Ana DAvila late", "Duda D'Ávila"]
    assert cells(page.locator("#class tr", has_text="Duda"))[2] == "0 Not sent"


def test_a_line_number_leads_to_its_line(page, adjusted):
    page.goto(adjusted["en"])
    page.locator("#class tr", has_text="Caio").locator("a").click()
    page.locator(".program[open] .explanation a", has_text="line 1").last.click()
    assert page.locator(":target").inner_text() == "def half(n): return n / 0"


@pytest.mark.parametrize("lang", WORDS)
def test_nothing_overflows_a_small_screen_and_a_wrapped_line_has_a_sign(page, adjusted, lang):
    page.set_viewport_size({"width": 320, "height": 700})
    page.goto(adjusted[lang])
    page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert page.locator("pre, code, summary, .result, select").evaluate_all(CUT_OFF) == []
    signs = """line => {
        const sign = getComputedStyle(line, "::after");
        return sign.content.includes("↪") && parseFloat(sign.height) > 0;
    }"""
    assert page.locator(".explanation .lines > *", has_text="word word").first.evaluate(signs)
    assert not page.locator(".explanation .lines > *", has_text="1.5").first.evaluate(signs)
