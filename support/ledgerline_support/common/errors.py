"""The ways in which a command or a scenario stops short."""

from collections.abc import Iterable
from difflib import get_close_matches


class CannotRun(Exception):
    """Bad usage, or a stack that would not start. Shown without a traceback; exit code 2."""


class Failure(AssertionError):
    """The judged stack broke the contract."""

    def __init__(self, expected: str, seen: str, look: str = "") -> None:
        super().__init__(expected, seen, look)
        self.expected, self.seen, self.look = expected, seen, look
        # The HTTP exchange that shows it, where there is one.
        self.exchange = ""
        # Whether the suite waited for something in vain.
        self.timed_out = False
        # Whether it would still be wrong however long the suite waited.
        self.lasting = False
        # Whether requests were arriving on a schedule, however slowly they were answered.
        self.under_load = False
        # A host that stalled for this many seconds could cause the same; None if no stall could.
        self.margin: float | None = None

    def __str__(self) -> str:
        lines = [f"Expected: {self.expected}", f"Seen:     {self.seen}"]
        return "\n".join([*lines, f"Look at:  {self.look}"] if self.look else lines)


class Inconclusive(Exception):
    """The host was too noisy to tell, or the load was not delivered."""


class Skipped(Exception):
    """This target cannot show it. The message says what is missing and how to supply it."""


def require(
    holds: object, expected: str, seen: object, look: str = "", *, margin: float | None = None
) -> None:
    """Fails unless `holds`. A claim about time gives the `margin` that a stall could use up."""
    if not holds:
        failure = Failure(expected, str(seen), look)
        failure.margin = margin
        raise failure


def os_refusal(error: OSError) -> CannotRun:
    """For what the machine refuses, such as a full disk."""
    where = f": {error.filename}" if error.filename else ""
    return CannotRun(f"{error.strerror or error}{where}.")


def unknown(what: str, name: str, known: Iterable[str]) -> CannotRun:
    """The error for a misspelt name: the nearest known name, or else all of them if few."""
    choices = {choice.casefold(): choice for choice in known}
    if near := get_close_matches(name.casefold(), choices, n=1):
        return CannotRun(f"Unknown {what} {name!r}. Did you mean {choices[near[0]]!r}?")
    listed = f" Choose from: {', '.join(choices.values())}." if 0 < len(choices) <= 20 else ""
    return CannotRun(f"Unknown {what} {name!r}.{listed}")
