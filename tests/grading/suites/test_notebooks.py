"""Students' notebooks, on pytest files and on inputs."""

import pytest
from shapes import AREA, HALF, RIGHT, exercise, grader_of, letter_of, result
from tools import AC, ERROR, PAIRS, SUM, grade_class, judge, make_class, notebook, read_grades

# Each sets K to 2, as it does in Jupyter, and prints nothing.
_CELLS = {
    "capture": ["%%capture out\nprint(2)", "K = int(out.stdout)"],
    "time": ["%time K = 2"],
    "a timed value": ["K = %time 1 + 1"],
    "a timed cell": ["\n%%time\nK = 2"],
    "a bare install": ["pip install absent", "ls", "K = 2"],
    "help": ["round?", "??round\nK = 2"],
    "a continued escape": ["!pip install \\\n    absent\nK = 2"],
    "an escape's output": ["files = !ls\nK = 2 + len(files)"],
    "an escape in a block": ["for K in 1, 2:\n    !echo {K}"],
    "await": ["import asyncio\nK = await asyncio.sleep(\n    0, 2)"],
    "get_ipython": ["get_ipython().run_line_magic('matplotlib', 'inline')\nK = 2"],
    "otter": ["import otter\ngrader = otter.Notebook()", "K = 2\ngrader.check('q1')"],
    "colab": ["from google.colab import drive\ndrive.mount('/content')\nK = 2"],
    "display": ["from IPython.display import Markdown\nK = 2"],
    "a magic in a string": ["K = len('''\n%d'''.strip())", "%%bash\nK=3"],
    "a remainder": ["K = (5\n% 3)"],
    "an indented cell": ["  K = 2"],
    "a written file": ["%%writefile k.txt\n2", "K = int(open('k.txt').read())"],
    "a variable": ["%env K=2\nimport os\nK = int(os.environ['K'])"],
    "main": ["if __name__ == '__main__':\n    K = 2"],
}
_USES_K = AREA + "def half(n):\n    return n / K"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with grader_of(exercise(tmp_path_factory.mktemp("cells")), time_limit=0.4) as grade:
        yield lambda *cells: grade(notebook(*cells), "hw.ipynb")


@pytest.mark.parametrize("cells", _CELLS.values(), ids=_CELLS)
def test_what_only_jupyter_understands(grade, tmp_path, cells):
    assert letter_of(grade(*cells, _USES_K)) == "Accepted: all 4 tests pass."
    work = {"hw.ipynb": notebook(*cells, "print(sum(map(int, input().split())) + K - 2)")}
    assert (
        result(judge(make_class(tmp_path / "e", PAIRS), make_class(tmp_path, work) / "hw.ipynb"))
        == AC
    )


@pytest.mark.parametrize(
    "cell",
    [
        "x = (",
        "1 / 0",
        "input()",
        "exit()",
        "import absent",
        "return 1",
        "import os; os.abort()",
        pytest.param("while True: pass", marks=pytest.mark.slow),
    ],
)
def test_a_cell_that_no_test_needs_costs_nothing_and_is_not_mentioned(grade, cell):
    assert letter_of(grade(AREA, cell, HALF)) == "Accepted: all 4 tests pass."


def test_a_statement_costs_nothing_after_it_in_its_cell(grade):
    assert result(grade(f"area(1, 1)\n{RIGHT}")) == AC


def test_only_the_cells_that_may_have_cost_a_test_are_named(grade):
    judgement = grade("other = 1 / 0", "\n!ls \\\n -l\nTWO = int('two')", "K = TWO", _USES_K)
    assert result(judgement) == ("RTE", 50)
    places = [line.partition(":")[0] for line in letter_of(judgement).splitlines()]
    assert [place for place in places if place.startswith("Cell")] == [
        "Cell 2, line 4",
        "Cell 3, line 1",
        "Cell 4, line 4",
    ]


def test_a_cell_that_does_not_parse_costs_its_own_tests(grade):
    judgement = grade(AREA, "def half(n):\n    return n /")
    assert result(judgement) == ("RTE", 50)
    assert "Cell 2, line 2: This fails" in letter_of(judgement)


def test_an_error_on_an_input_names_the_notebook_and_its_cell(tmp_path):
    work = make_class(tmp_path, {"hw.ipynb": notebook("%time 1", "x = 1\n1 / 0")}) / "hw.ipynb"
    feedback = judge(make_class(tmp_path / "e", PAIRS), work).feedback
    assert "Cell 2, line 2: This divides by zero" in feedback
    assert 'hw.ipynb", cell 2, line 2' in feedback


def test_a_package_that_is_not_installed_gives_no_score_unless_they_are_listed(tmp_path, grade):
    cells = "from absent import *", _USES_K
    assert result(grade(*cells)) == ERROR
    work = make_class(tmp_path, {"hw.ipynb": notebook(*cells)}) / "hw.ipynb"
    listed = exercise(tmp_path, files={"exercise.toml": "packages = []"})
    assert result(judge(listed, work)) == ("RTE", 50)


@pytest.mark.slow
def test_it_has_the_installed_packages_that_it_imports(tmp_path):
    cells = (
        "import pandas as pd\n%matplotlib inline",
        "K = len(pd.Series([1, 2]).plot.bar().patches)",
    )
    work = make_class(tmp_path, {"hw.ipynb": notebook(*cells, _USES_K)}) / "hw.ipynb"
    assert result(judge(exercise(tmp_path), work)) == AC


def test_forbidden_names_are_found_under_a_magic(tmp_path):
    work = make_class(tmp_path, {"hw.ipynb": notebook("x = (", "%time sorted([])", RIGHT)})
    forbidding = exercise(tmp_path, files={"exercise.toml": "forbid = ['sorted']"})
    assert judge(forbidding, work / "hw.ipynb").feedback.startswith("Cell 2, line 1: `sorted`")


def test_a_notebook_and_its_export_are_one_program(tmp_path):
    cells = "%matplotlib inline\nimport math", SUM
    export = f"# In[1]:\n\nget_ipython().run_line_magic('matplotlib', 'inline')\nimport math\n{SUM}"
    work = {
        "exported/My sum.ipynb": notebook(*cells),
        "exported/my_sum.py": f'"""My sum\nmade in Colab"""\n!ls\n{export}',
        "edited/soma.ipynb": notebook(*cells),
        "edited/soma.py": export.replace("sum(", "max("),
    }
    exercise = make_class(tmp_path / "soma", PAIRS)
    done = grade_class(
        make_class(tmp_path / "class", work), tmp_path / "out", "--problem", exercise
    )
    edited, exported = read_grades(tmp_path / "out").values()
    assert (exported["score"], edited["score"]) == (100, None)
    assert "(soma.ipynb, soma.py)" in edited["feedback"]
    assert "my_sum" not in done.stderr
