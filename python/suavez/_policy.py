"""The public `Policy`."""

from __future__ import annotations

from suavez import _core

TYPE_CHECKING = False  # importing typing would slow the command's start
if TYPE_CHECKING:
    from suavez.notebook._words import Words

_PRESET_TITLES = {
    "fifo": "arrival order",
    "brazil": "Brazil's law",
    "manchester": "Manchester triage",
}
"""The presets that take no arguments, by the name of the method that makes each."""


class Policy(_core.Policy):
    """A priority rule: groups in order of service. A person belongs to the first that they match.

    >>> policy = Policy([Group("pregnant", flags=["pregnant"]), Group("general")])
    >>> queue = clinic_queue("10/10/2018", policy=policy)
    >>> queue.join("01/01/1950").ahead, queue.join("01/01/1990", flags=["gestante"]).ahead
    (0, 0)
    >>> Policy.brazil().alternating(2, 1)
    Policy.brazil().alternating(2, 1)

    It is immutable, and equal by value. Groups that make no sense raise InputError.
    """

    __module__ = "suavez"
    __slots__ = ()

    def __repr__(self) -> str:
        if thresholds := self._thresholds():
            child, elder = thresholds
            code = f"Policy.exercise(child_max_age={child}, elder_min_age={elder})"
        elif preset := self._preset():
            code = f"Policy.{preset}()"
        else:
            groups = ", ".join(_as_typed(group) for group in self.groups)
            code = f"Policy([{groups}])"
        if self.alternation:
            upper, lower = self.alternation
            code += f".alternating({upper}, {lower})"
        return code

    def _preset(self) -> str | None:
        """Return the name of the preset that has these very groups, if one has."""
        for name in _PRESET_TITLES:
            preset = getattr(Policy, name)()
            if preset.groups == self.groups:
                return name
        return None

    def _title(self, words: Words) -> str:
        """Return what a plot or a caption calls this policy."""
        if self._thresholds():
            title = words.say("the statement's rule")
        elif preset := self._preset():
            title = words.say(_PRESET_TITLES[preset])
        else:
            title = words.say("own policy")
        if self.alternation:
            title += ", " + words.say("alternating {}:{}", *self.alternation)
        return title

    def _repr_html_(self) -> str:
        from suavez.notebook._html import policy_html
        from suavez.notebook._words import ENGLISH

        return policy_html(self, self._title(ENGLISH))


def _as_typed(group: _core.Group) -> str:
    """Return the call that makes the group, without the arguments that are defaults."""
    default = _core.Group(group.name)
    arguments = [repr(group.name)]
    for field in _core.Group.__match_args__:
        value = getattr(group, field)
        if value != getattr(default, field):
            arguments.append(f"{field}={value!r}")
    return f"Group({', '.join(arguments)})"
