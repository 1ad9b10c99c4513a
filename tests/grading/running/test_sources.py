"""Which files make one program."""

import pytest
from tools import make_class

from suavez.grading._errors import SetupError
from suavez.grading._running.languages import languages_by_extension
from suavez.grading._running.sources import bare_code, programs_in, source_of

LANGUAGES = languages_by_extension(None)


def whole_programs(files):
    """The paths of each program that is not part of another, as its compiler gets them."""
    found = programs_in({path: text.encode() for path, text in files.items()}, LANGUAGES)
    return [list(program.source.files) for program in found if not program.is_part]


def test_a_program_takes_the_nearest_of_the_modules_that_it_imports():
    files = {"a/main.py": "import util", "a/util.py": "", "b/main.py": "", "b/c/util.py": ""}
    assert whole_programs(files) == [["main.py", "util.py"], ["main.py"], ["util.py"]]


def test_c_takes_the_file_that_defines_what_it_lacks_but_no_second_main():
    files = {
        "a.c": "int main() { return f(); }",
        "b.c": "int f() { return 1; } int main() {}",
        "f.c": "int f() { return 0; }",
    }
    assert whole_programs(files) == [["a.c", "f.c"], ["b.c"]]


def test_files_get_the_names_that_they_know_each_other_by():
    copies = {"main-2.py": "import util", "util (1).py.txt": ""}
    assert whole_programs(copies) == [["main.py", "util.py"]]
    package = {"ana/src/main.py": "from src.util import f", "ana/src/util.py": ""}
    assert whole_programs(package) == [["src/main.py", "src/util.py"]]


def test_bare_code_keeps_its_places():
    assert bare_code('a"b\\"//"c\'"\'d/*\n*/e// f\ng/* h') == "a       c   d  \n  e    \ng    "


@pytest.mark.parametrize(
    ("name", "words"),
    [("a.doc", "extension must be"), ("a.h", "no program in it"), ("a.ipynb", "notebook")],
)
def test_a_file_that_is_no_program(tmp_path, name, words):
    with pytest.raises(SetupError, match=rf"{name}: .*{words}"):
        source_of(make_class(tmp_path, {name: "text"}) / name, LANGUAGES)


@pytest.mark.parametrize(("header", "language"), [("stdio.h", "c"), ("iostream", "cpp")])
def test_a_students_capital_c_may_be_either(header, language):
    (program,) = programs_in({"SOMA.C": f"#include <{header}>".encode()}, LANGUAGES)
    assert program.source.language.name == language
