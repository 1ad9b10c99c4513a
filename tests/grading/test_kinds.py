"""A new kind of exercise needs only its own class, and its loader in the catalog."""

import pytest
from tools import AC, MISSING, PAIRS, SUM, grade_class, judge, make_class, run_main, verdicts

from suavez.grading import _catalog
from suavez.grading._exercise import Exercise, Remark
from suavez.grading._feedback.judgement import Judgement
from suavez.grading._feedback.notes import Feedback, Note


class MustMention(Exercise):
    """A program earns 100 by holding a word."""

    graded_by = "a word"

    def __init__(self, name, word):
        super().__init__(name, titles={"en": name}, aliases=[], fingerprint=word)
        self._word = word

    def prepare(self):
        pass

    def fit(self, source, builder):
        return float(self._word in source.text)

    def judge(self, source, builder, *, thorough):
        if self._word in source.text:
            return Judgement("AC", 100, Feedback())
        return Judgement("WA", 10, Feedback([Note(f"It lacks {self._word}.")]))

    def verify(self, pool):
        yield Remark("ok", self._word)


def load(runner, folder):
    file = folder.path / "word.txt"
    return MustMention(folder.name, file.read_text()) if file.exists() else None


@pytest.fixture
def loop(tmp_path, monkeypatch):
    monkeypatch.setattr(_catalog, "_LOADERS", [load, *_catalog._LOADERS])
    return make_class(tmp_path / "loop", {"word.txt": "while"})


def test_it_is_matched_graded_and_reported_beside_another_kind(tmp_path, loop):
    files = {"ana/a.py": "while 0: pass", "ana/b.py": SUM, "bia/loop.py": "pass"}
    problems = "--problem", loop, "--problem", make_class(tmp_path / "soma", PAIRS)
    out = tmp_path / "out"
    assert grade_class(make_class(tmp_path / "class", files), out, *problems).returncode == 0
    assert verdicts(out) == {
        ("ana", "loop"): AC,
        ("ana", "soma"): AC,
        ("bia", "loop"): ("WA", 10),
        ("bia", "soma"): MISSING,
    }
    assert "It lacks while." in (out / "feedback/bia.txt").read_text(encoding="utf-8")
    assert run_main("verify", loop).stdout.endswith("ok       while\n1 ok, 0 failed, 0 not run\n")


def test_what_needs_inputs_is_refused_in_its_own_words(tmp_path, loop):
    assert "loop has a word, and no inputs" in run_main("cases", loop, "--out", tmp_path).stderr
    assert "has no validator" in run_main("validate", loop).stderr
    with pytest.raises(ValueError, match="loop has a word, so give the path of a source file"):
        judge(loop, str)
    with pytest.raises(ValueError, match="loop has a word, and takes no inputs"):
        judge(loop, str, extra_cases=make_class(tmp_path / "more", PAIRS))
