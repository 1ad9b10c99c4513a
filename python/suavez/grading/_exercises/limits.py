"""The limits of a case, from the settings, the exercise and the program's language."""

from suavez.grading._running.languages import Language
from suavez.grading._running.process import OUTPUT_BYTES, Limits
from suavez.grading._settings import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Settings

MOST_OVERRUNS = 3
"""Once a program has gone over a limit this often, its other cases get only a short time."""
MOST_ANSWER_BYTES = OUTPUT_BYTES // 2
"""A right output with more white space must still be within the output limit."""


def with_allowance(
    settings: Settings,
    language: Language | None,
    seconds: float = DEFAULT_SECONDS,
    megabytes: int = DEFAULT_MEGABYTES,
) -> Limits:
    """The settings' limits, or else those given, with the language's allowance."""
    seconds = settings.time_limit or seconds
    megabytes = settings.memory_limit or megabytes
    if language:
        seconds *= language.time_factor
        megabytes += language.extra_memory
    return Limits(cpu=seconds, memory=megabytes << 20)


def as_stated(settings: Settings, language: Language | None, stated: Limits) -> Limits:
    """A package's limits, which get no allowance. A limit in the settings still comes first."""
    from_settings = with_allowance(settings, language)
    return Limits(
        cpu=from_settings.cpu if settings.time_limit else stated.cpu,
        memory=from_settings.memory if settings.memory_limit else stated.memory,
        output=stated.output,
    )
