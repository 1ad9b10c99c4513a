"""From a source to a program: the recipes, the failure that is told, and the cached header."""

import json
import os

import pytest
from built import assert_adds, built, source_from
from tools import PRINT, READ, SUM, in_c, make_class, need, need_sandbox, unix

from suavez.grading._errors import MachineFault, SetupError
from suavez.grading._running.building import build, check_toolchain
from suavez.grading._running.building.recipes import (
    CompileError,
    Recipe,
    first_recipes,
    layouts,
    most_telling,
    standards,
    with_next_fix,
)
from suavez.grading._running.languages import Fix, Language, languages_by_extension
from suavez.grading._running.process import Outcome
from suavez.grading._running.runner import Runner
from suavez.grading._running.sources import SOURCE_BYTES, Source
from suavez.grading._settings import Settings

LANGUAGES = languages_by_extension(None)
ADD_BOOL = Fix(when="unknown bool", add=["-include", "stdbool.h"])
ADD_CONIO = Fix(when="no conio", add=["-Iwindows"], lenient=True)


def failure(errors, *, units=("a.c",), fixes=()):
    recipe = Recipe(files={}, units=units, fixes=fixes)
    return CompileError(recipe, Outcome(b"", stderr=errors.encode(), status=1))


def languages_file(folder, text):
    return make_class(folder, {"languages.toml": text}) / "languages.toml"


def test_a_lone_file_is_saved_under_each_of_its_languages_names():
    recipes = layouts(Source(LANGUAGES[".js"], {"meu fila.js": b"1"}), LANGUAGES)
    assert [recipe.files for recipe in recipes] == [{"main.js": b"1"}, {"main.mjs": b"1"}]


def test_what_is_removed_leaves_the_lines_where_they_were():
    source = Source(LANGUAGES[".java"], {"A.java": "public\nclass Ação {}".encode("cp1252")})
    (recipe,) = layouts(source, LANGUAGES)
    assert recipe.files == {"Main.java": "\nclass Ação {}".encode()}


def test_the_first_file_is_compiled_alone_and_then_with_those_that_it_does_not_include():
    files = {"a.c": b'#include "b.c"', "b.c": b"", "c.c": b"", "c.h": b"", "data.bin": b"\xff"}
    recipes = first_recipes(Source(LANGUAGES[".c"], files), LANGUAGES)
    assert [(recipe.units, recipe.standard) for recipe in recipes] == [
        (["./a.c"], "gnu11"),
        (["./a.c"], "gnu2x"),
        (["./a.c", "./c.c"], "gnu11"),
        (["./a.c", "./c.c"], "gnu2x"),
    ]
    assert all(recipe.files == files for recipe in recipes)


def test_as_a_last_resort_the_other_java_classes_stay_public():
    files = {"A.java": b"public class A {}", "b/B.java": b"public class B {}"}
    *_, last = layouts(Source(LANGUAGES[".java"], files), LANGUAGES)
    assert last.files == {"A.java": b"class A {}", "b/B.java": b"public class B {}"}


def test_a_command_without_a_standard_is_tried_once():
    language = Language(
        "c", extensions=[".c"], run=["./main"], compile=["cc"], standards=["1", "2"]
    )
    assert standards(language) == [""]


def test_each_fix_is_applied_once_and_only_when_called_for():
    fixes = [ADD_BOOL, ADD_CONIO]
    assert with_next_fix(failure("something else"), fixes) is None
    first = with_next_fix(failure("no conio\nunknown bool"), fixes)
    assert (first.options, first.is_lenient) == (["-include", "stdbool.h"], False)
    second = with_next_fix(failure("no conio\nunknown bool", fixes=first.fixes), fixes)
    assert (second.options, second.is_lenient) == (["-include", "stdbool.h", "-Iwindows"], True)
    assert with_next_fix(failure("no conio\nunknown bool", fixes=second.fixes), fixes) is None


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (failure("a.c:1 error"), failure("a.c:1 error error", units=["a.c", "b.c"])),
        (failure("error: no such standard"), failure("a.c:1 error error")),
        (failure("error: no such standard"), failure("undefined reference: error error")),
        (failure("a.c:1 error error"), failure("a.c:1 error")),
        (failure("a.c:1 error: unknown bool"), failure("a.c:2 error error", fixes=[ADD_BOOL])),
    ],
    ids=["more files", "a known standard", "as far as linking", "fewer errors", "after a fix"],
)
def test_the_failure_that_is_told(first, second):
    assert most_telling([first, second]) is second


def test_a_fix_that_mended_nothing_leaves_the_first_failure_to_tell():
    first = failure("a.c:1 error: unknown bool")
    second = failure("a.c:1 error: unknown bool\nstdbool.h:1 error", fixes=[ADD_BOOL])
    assert most_telling([first, second]) is first


def test_an_error_of_several_lines_is_never_taken_as_mended():
    first = failure("a.c:1 error: one\ntwo")
    second = failure("a.c:1 error error", fixes=[Fix(when="one\ntwo", add=["-x"])])
    assert most_telling([first, second]) is first


@unix
def test_a_standard_is_tried_with_its_fixes_before_the_next(tmp_path):
    table = """[x]
extensions = [".x"]
standards = ["old", "new"]
compile = ["sh", "-c", 'echo "$*" >&2; [ "$*" != "old main.x" ]', "sh", "{standard}", "{source}"]
run = ["true"]
fixes = [{ when = "old", add = ["mended"], lenient = true }]
"""
    with Runner(Settings(languages=languages_file(tmp_path, table))) as runner:
        source = source_from(runner, "a.x", "")
        assert build(runner, source).warnings == b"new main.x\n"
        forgiven = build(runner, source, lenient=True)
    assert (forgiven.warnings, forgiven.is_for_windows) == (b"old mended main.x\n", True)


def test_a_source_that_is_too_large_is_not_compiled():
    with pytest.raises(CompileError) as caught, built("a.py", "#" * (SOURCE_BYTES + 1)):
        pass
    assert caught.value.outcome.stderr == b"source file > 1 MiB"


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16"])
def test_a_source_in_another_encoding(encoding):
    with built("a.py", f"# coding: cp1252\n# MÍDIA\n{SUM}".encode(encoding)) as program:
        assert_adds(program)


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig"])
def test_java_with_any_class_name_under_a_small_memory_limit(grade_sum, encoding):
    source = """public class Mídia { public static void main(String[] arguments) {
    var input = new java.util.Scanner(System.in);
    System.out.println(input.nextInt() + input.nextInt());
} }
class Ajuda { String main; } // Conceição
class Demo { public static void main(String[] arguments) {} }"""
    grade_sum("a.java", source.encode(encoding), memory_limit=64).assert_accepted()


@pytest.mark.slow
def test_an_awkward_file_name(grade_sum):
    grade_sum("-o mídia $(x); y.c", in_c(READ + PRINT)).assert_accepted()


@pytest.mark.parametrize(
    "name",
    [
        "a.py",
        pytest.param("a.c", marks=pytest.mark.slow),
        pytest.param("a.js", marks=pytest.mark.slow),
    ],
)
def test_a_compilation_error(grade_sum, name):
    grade = grade_sum(name, "not ( code")
    assert (grade.verdict, grade.score, grade.input) == ("CE", 0, None)
    assert "not ( code" in grade.feedback


@pytest.mark.parametrize("command", ["no-such-compiler", "false"])
def test_a_missing_or_broken_compiler_is_nobodys_zero(grade_sum, tmp_path, command):
    languages = languages_file(tmp_path, f'[python]\ncompile = ["{command}"]')
    grade = grade_sum("a.py", SUM, languages=languages)
    assert (grade.verdict, grade.score) == ("ERROR", None)


@pytest.mark.parametrize(
    "said",
    [
        "gcc.exe: error: CreateProcess: No such file or directory",
        "g++: error: unrecognized command-line option -std=gnu++2b",
        "C:/gcc/ld.exe: cannot open output file main.exe: Permission denied",
        "main.cpp:2:10: fatal error: 'ext/pb_ds/tree_policy.hpp' file not found",
        "main.cpp:3:9: error: variable-sized object may not be initialized",
    ],
)
def test_nor_is_a_compiler_that_fails_by_itself_on_one_program(grade_sum, tmp_path, said):
    code = f'exit("{said}" if open("main.py").read() else 0)'
    languages = languages_file(
        tmp_path, f"[python]\ncompile = {json.dumps(['{python}', '-c', code])}"
    )
    grade = grade_sum("a.py", SUM, languages=languages)
    assert (grade.verdict, grade.score) == ("ERROR", None)
    assert said.rpartition(": ")[2] in grade.feedback


@pytest.mark.slow
def test_a_sound_toolchain_passes_its_check():
    need(".rs")
    with Runner(Settings()) as runner:
        check_toolchain(runner, runner.languages[".rs"])


@unix
def test_a_teacher_adds_a_language(grade_sum, tmp_path):
    languages = languages_file(tmp_path, '[sh]\nextensions = [".sh"]\nrun = ["sh", "{source}"]')
    grade = grade_sum("a.sh", "echo 3", languages=languages)
    assert (grade.verdict, grade.score) == ("WA", 50)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("[c]\nrun = 'main'", "c.run must be a list of strings"),
        ("[c]\ntime_factor = 0", "nor allowances negative"),
        ("[c]\nfixes = [{ when = '(', add = [] }]", "missing \\)"),
    ],
)
def test_a_bad_table_stops_the_run(tmp_path, table, words):
    with pytest.raises(SetupError, match=words):
        languages_by_extension(languages_file(tmp_path, table))


@unix
def test_the_tool_behind_a_version_manager_is_used(tmp_path):
    def tool(*locate):
        return Language("x", extensions=[".x"], run=["sh"], locate=list(locate)).tools["sh"]

    make_class(tmp_path, {"bin/sh": ""})
    assert tool("echo", str(tmp_path)) == tmp_path / "bin/sh"
    assert tool("true") == tool("echo", str(tmp_path / "nowhere")) == tool()
    with pytest.raises(MachineFault, match="sh is not installed, or does not start"):
        tool("false")


@pytest.mark.parametrize(
    ("opening", "uses_it"), [("", True), ("// a\n/* b\n */ ", True), ("#define int long\n", False)]
)
@unix
def test_the_precompiled_header_must_come_first(tmp_path, monkeypatch, opening, uses_it):
    asked = []
    with Runner(
        Settings(languages=languages_file(tmp_path, "[cpp]\ncompile = ['true']"))
    ) as runner:
        monkeypatch.setattr(runner.cache, "get_if_popular", lambda key, _: asked.append(key))
        text = f"{opening}#include <bits/stdc++.h>"
        build(runner, Source(runner.languages[".cpp"], {"a.cpp": text.encode()}))
    assert bool(asked) == uses_it


@pytest.mark.slow
def test_the_precompiled_header_changes_no_verdict_and_cannot_be_written(tmp_path, monkeypatch):
    need_sandbox()
    cache = tmp_path / "cache"
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    # The real header takes seconds to compile. This one is in a folder too.
    languages = languages_file(tmp_path, "[cpp]\nprecompiled = 'sys/types.h'")
    plants = f'fopen("/header/x", "w"); fopen("{cache}/suavez/x", "w");'
    text = in_c(plants + READ + PRINT, "#include <sys/types.h>\n#include <cstdio>")
    with Runner(Settings(languages=languages)) as runner:
        source = source_from(runner, "a.cpp", text)
        assert_adds(build(runner, source))
        assert not list(cache.rglob("*.gch"))
        assert_adds(build(runner, source))
        (header,) = cache.rglob("*.gch")
        assert not list(cache.rglob("x"))
        os.truncate(header, header.stat().st_size // 2)
        assert_adds(build(runner, source))
        assert not header.exists()
