"""The Thens that judge what any When hands on: answers and figures."""

from collections import Counter

from ledgerline_support.client.cases import Cases, require_answer
from ledgerline_support.common.errors import require
from ledgerline_support.common.figures import BOUNDS_PATTERN, Bounds, Figures
from steps.language.gherkin import then, vocabulary
from steps.language.world import World

_ONE_ANSWER = "[1-5][0-9][0-9](?: [a-z]+_[a-z_]+)?"
vocabulary(
    "Answer",
    f"{_ONE_ANSWER}(?: or {_ONE_ANSWER})*",
    says="such as `201`, `409 insufficient_funds` or `503 or 504`",
)
vocabulary("Each", "each|it", says="`each` or `it`")
vocabulary("Get", "gets?", says="`get` or `gets`")
vocabulary(
    "Bounds",
    BOUNDS_PATTERN,
    Bounds,
    says="such as `12`, `at least 25 %`, `at most 5`, `under 400 ms`, `above 0` or `from 1 to 2`",
)


@then("each gets its answer")
def each_as_in_its_row(world: World, tables: tuple[Cases, ...]) -> None:
    """Each request of the tables above got the answer in its row."""
    for cases in tables:
        cases.require_answers()
    world.notes.evidence.append(f"answers as expected: {sum(len(it.rows) for it in tables)}")


@then("{which:Each} gets {wanted:Answer}")
def all_alike(world: World, cases: Cases, wanted: str, **_: str) -> None:
    """Every request of the last step that made any got this answer, such as `503 or 504`."""
    for answer in cases.answers:
        require_answer(answer, wanted)


@then("{count:d} of them {verb:Get} {wanted:Answer}")
def so_many(world: World, cases: Cases, count: int, wanted: str, **_: str) -> None:
    """Exactly so many requests of the last step that made any got this answer."""
    told = Counter(f"{it.exchange.status} {it.code or ''}".strip() for it in cases.answers)
    found = sum(n for it, n in told.items() if it.startswith(tuple(wanted.split(" or "))))
    seen = ", ".join(f"{n} got {it}" for it, n in told.items())
    require(found == count, f"{count} of the {told.total()} requests get {wanted}", seen)


@then("the {name} is {bounds:Bounds}")
def figure_within(world: World, measured: tuple[Figures, ...], name: str, bounds: Bounds) -> None:
    """A figure that an earlier step measured lies within these bounds."""
    figures = Figures({key: figure for it in measured for key, figure in it.items()})
    world.notes.evidence.append(figures.require(name, bounds))
