"""The public `Policy`."""

from suavez import _core


class Policy(_core.Policy):
    """A priority rule: groups in order of service. A person belongs to the first that they match.

    >>> policy = Policy([Group("pregnant", flags=["pregnant"]), Group("general")])
    >>> queue = clinic_queue("10/10/2018", policy=policy)
    >>> queue.join("01/01/1950").ahead, queue.join("01/01/1990", flags=["gestante"]).ahead
    (0, 0)
    >>> Policy.brazil().alternating(2, 1)
    Policy.brazil().alternating(2, 1)

    Immutable, and equal by value. One that makes no sense is an InputError.
    """

    __module__ = "suavez"
    __slots__ = ()

    def __repr__(self) -> str:
        cycle = ".alternating({}, {})".format(*self.alternation) if self.alternation else ""
        if thresholds := self._thresholds():
            return "Policy.exercise(child_max_age={}, elder_min_age={})".format(*thresholds) + cycle
        if preset := self._preset():
            return f"Policy.{preset}(){cycle}"
        return f"Policy([{', '.join(map(_written, self.groups))}]){cycle}"

    def _preset(self) -> str | None:
        presets = Policy.fifo, Policy.brazil, Policy.manchester
        return next((each.__name__ for each in presets if each().groups == self.groups), None)

    def _title(self) -> str:
        """For a plot or a caption."""
        titles = {
            "fifo": "arrival order",
            "brazil": "Brazil's law",
            "manchester": "Manchester triage",
        }
        title = (
            "the statement's rule"
            if self._thresholds()
            else titles.get(self._preset() or "", "own policy")
        )
        return title + (", alternating {}:{}".format(*self.alternation) if self.alternation else "")

    def _repr_html_(self) -> str:
        from suavez.notebook._html import policy_html

        return policy_html(self, self._title())


def _written(group: _core.Group) -> str:
    """As one would type it."""
    plain, fields = _core.Group(group.name), _core.Group.__match_args__
    given = [
        (name, getattr(group, name))
        for name in fields
        if getattr(group, name) != getattr(plain, name)
    ]
    return f"Group({group.name!r}{''.join(f', {name}={value!r}' for name, value in given)})"
