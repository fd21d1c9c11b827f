"""The ways in which a command or a scenario stops short."""


class CannotRun(Exception):
    """Bad usage, or a stack that would not start. Shown without a traceback; exit code 2."""


class Failure(AssertionError):
    """The judged stack broke the contract."""

    def __init__(self, expected: str, seen: str, look: str = "") -> None:
        lines = [f"Expected: {expected}", f"Seen:     {seen}"]
        super().__init__("\n".join([*lines, f"Look at:  {look}"] if look else lines))


class TimingMiss(Failure):
    """A failure that a stalled host could also cause, if the stall lasted `margin` seconds."""

    def __init__(self, expected: str, seen: str, look: str = "", *, margin: float) -> None:
        super().__init__(expected, seen, look)
        self.margin = margin


class Inconclusive(Exception):
    """The host was too noisy to tell, or the load was not delivered."""


class Skipped(Exception):
    """This target cannot show it. The message says what is missing and how to supply it."""


def require(holds: object, expected: str, seen: object, look: str = "") -> None:
    if not holds:
        raise Failure(expected, str(seen), look)
