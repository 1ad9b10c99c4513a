"""Policies and their groups."""

import pickle
import random

import numpy as np
import oracle
import pytest
from support import CASES, DAY, random_birth

import suavez
from suavez import Group, InputError, Policy, clinic_queue

BY_HAND = Policy(
    [
        Group("criança", max_age=6, order="youngest"),
        Group("idoso", min_age=65, order="oldest"),
        Group("demais", order="oldest"),
    ]
)
statements = pytest.mark.parametrize("policy", [Policy.exercise(), BY_HAND], ids=["preset", "own"])


@statements
def test_the_published_sample(policy):
    sample = CASES / "clinic_queue/rules/sample.in"
    (_, day), *people = (line.split() for line in sample.read_text().splitlines())
    queue = clinic_queue(day, policy=policy)
    answers = [(asks, queue.join(born).ahead) for asks, born in people]
    asked = enumerate((ahead for asks, ahead in answers if asks == "1"), 1)
    output = "".join(f"#{number}: {ahead}\n" for number, ahead in asked)
    assert output == sample.with_suffix(".ans").read_text()


@statements
def test_the_ranks_of_the_oracle(policy):
    rng = random.Random(1)
    births = [random_birth(rng, DAY) for _ in range(5000)]
    expected = oracle.ranks(DAY, births)
    one_by_one = clinic_queue(DAY, policy=policy)
    assert clinic_queue(DAY, policy=policy).join_many(births).tolist() == expected
    assert [one_by_one.join(born).ahead for born in births] == expected


@pytest.mark.parametrize(
    ("born", "flags", "group"),
    [
        ("10/10/1938", None, "80+"),
        ("11/10/1938", ["blood_donor"], "priority"),
        ("10/10/1958", None, "priority"),
        ("11/10/1958", None, "general"),
        ("01/01/2017", None, "general"),
        ("01/01/1930", "pregnant", "80+"),
        ("01/01/1990", "Doador de sangue", "donor"),
        ("01/01/1990", {"blood_donor", "GRÁVIDA"}, "priority"),
        ("01/01/1990", {"gestante": False, "doadora": "sim"}, "donor"),
        *(
            ("01/01/1990", flag, "priority")
            for flag in (
                "pregnant",
                "lactating",
                "infant",
                "disability",
                "autism",
                "obesity",
                "reduced_mobility",
            )
        ),
        *(
            ("01/01/1990", flag, "priority")
            for flag in (
                "gestante",
                "lactante",
                "criança de colo",
                "deficiência",
                "autismo",
                "obesidade",
                "mobilidade reduzida",
            )
        ),
    ],
)
def test_brazils_groups(born, flags, group):
    assert clinic_queue(DAY, policy=Policy.brazil()).join(born, flags=flags).group == group


def test_manchesters_colours():
    policy = Policy.manchester()
    colours = ["red", "orange", "yellow", "green", "blue"]
    portuguese = ["Vermelho", "laranja", "amarelo", "verde", "AZUL"]
    assert [group.name for group in policy.groups] == colours
    assert [group.target for group in policy.groups] == [0, 10, 60, 120, 240]
    queue = clinic_queue(DAY, policy=policy)
    for levels in (
        colours,
        portuguese,
        range(1, 6),
        np.arange(1.0, 6),
        "12345",
        ["1.0", "2,0", 3, 4, 5],
    ):
        assert [queue.join(DAY, flags=level).group for level in levels] == colours
    with pytest.raises(InputError, match=r"matches no group .* none of the flags red, orange"):
        queue.join(DAY)
    with pytest.raises(InputError, match='no flag "3"'):
        clinic_queue(DAY, policy=Policy(policy.groups[::2])).join(DAY, flags=3)


def test_alternating_calls():
    queue = clinic_queue(DAY, policy=Policy.brazil().alternating(2, 1))

    def calls(count):
        return "".join(queue.serve().group[0] for _ in range(count))

    queue.join_many(["01/01/1990"] * 5 + ["01/01/1950"] * 3)
    assert "".join(ticket.group[0] for ticket in queue) == "ppgpgggg"
    assert calls(6) == "ppgpgg"
    # The cycle stood still at the second priority call, and a given ticket does not move it.
    queue.join_many(["01/01/1950"] * 4)
    queue.serve(queue.peek())
    assert calls(5) == "pgppg"


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: Policy([]), InputError, "from 1 to 64 groups"),
        (lambda: Policy(Group(str(n), min_age=150 - n) for n in range(65)), InputError, "to 64"),
        (lambda: Policy([Group("a", "x"), Group("a")]), InputError, 'two groups are named "a"'),
        (lambda: Group("a", min_age=60, max_age=59), InputError, "empty range"),
        (lambda: Policy([Group("all"), Group("b", "x")]), InputError, 'reach the group "b"'),
        (lambda: Policy([Group("a", min_age=60), Group("b", min_age=80)]), InputError, "reach"),
        (lambda: Policy([Group("a", "pregnant"), Group("b", "Gestante")]), InputError, "reach"),
        (
            lambda: Policy([Group("a", max_age=9), Group("b", min_age=10), Group("c")]),
            InputError,
            "reach",
        ),
        (
            lambda: Policy([Group("a", [f"f{n}" for n in range(64)]), Group("b", "x")]),
            InputError,
            "64 flags",
        ),
        (lambda: Policy(["general"]), TypeError, "list of Group, not of str"),
        (lambda: Group(" "), InputError, "name"),
        (lambda: Group("a", "x, y"), InputError, "separator"),
        (lambda: Group("a", order="eldest"), InputError, "arrival, oldest or youngest"),
        (lambda: Group("a", min_age=151), InputError, "from 0 to 150"),
        (lambda: Group("a", max_age=6.5), TypeError, "integer"),
        (lambda: Group("a", target=-1), InputError, "negative"),
        (lambda: Policy.fifo().alternating(1, 1), InputError, "two groups"),
        (lambda: Policy.brazil().alternating(2, 0), InputError, "from 1"),
        (lambda: Policy.exercise(70), InputError, "overlap"),
    ],
)
def test_what_makes_no_sense_is_refused(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_a_policy_is_a_value_that_shows_how_to_write_it():
    own = Policy([Group("<b>", ["x", "y"], max_age=3, target=7.5), Group("rest")])
    presets = [Policy.exercise(), Policy.exercise(0, 1), Policy.fifo(), Policy.brazil()]
    policies = [*presets, Policy.manchester(), BY_HAND, own, own.alternating(1, 2)]
    again = [eval(repr(policy), vars(suavez)) for policy in policies]
    assert again == policies
    assert len({*again, *policies}) == len(policies)
    assert Policy(Policy.brazil().groups) == Policy.brazil()
    assert "&lt;b&gt;</td>" in own._repr_html_()
    assert "age 0 to 3, x, y" in own._repr_html_()
    for thing, field in (own, "groups"), (own, "other"), (own.groups[0], "name"):
        with pytest.raises(AttributeError):
            setattr(thing, field, None)


@pytest.mark.parametrize("last", [0, 7, 8, 63])
def test_a_queue_keeps_each_of_a_policys_64_flags(last):
    policy = Policy([Group(f"g{bit}", flags=[f"f{bit}"]) for bit in range(64)])
    flags = [["f7", "f8"], ["f63"], ["f0", "f63"], [f"f{last}"]]
    queue = clinic_queue("10/10/2018", policy=policy)
    for each in flags:
        queue.join("01/01/1990", flags=each)
    for seen in queue, queue.copy(), pickle.loads(pickle.dumps(queue)):
        table = seen.to_dict()
        assert table["flags"] == [", ".join(each) for each in flags]
        assert table["group"] == ["g7", "g63", "g0", f"g{last}"]
