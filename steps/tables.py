"""Tables of requests."""

from collections.abc import Sequence
from typing import Any

from ledgerline_contracts import SERVICES, ChaosConfig
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.cases import Cases
from ledgerline_support.common.figures import Figures
from ledgerline_support.evidence.request_log import RequestLog
from ledgerline_support.goals.transaction import sending
from ledgerline_support.goals.transaction.lookup_lines import lookup_figures
from ledgerline_support.goals.transaction.sending import Call
from steps.language import tables
from steps.language.gherkin import given, listed, vocabulary, when
from steps.language.tables import BODIES, Services
from steps.language.world import World

_SERVICE = f"(?:{'|'.join(SERVICES)})"
_EVERY = {"": ["gateway"], " to every service": SERVICES, " to every service that takes them": None}
_HELD = " that is held for "

vocabulary(
    "Bodies",
    "|".join([*BODIES, "bodies"]),
    says="`payments`, `new accounts`, `screenings`, `configurations`, or `bodies` for all four",
)
vocabulary(
    "To",
    f"(?: to every service(?: that takes them)?| to {_SERVICE}(?:(?:, | and ){_SERVICE})*)?",
    lambda words: _EVERY[words] if words in _EVERY else listed(words.removeprefix(" to ")),
    says="nothing for the gateway; `to ledger`, `to gateway and ledger` and so on; `to every "
    "service`; or `to every service that takes them`, where a path loses its `/api` behind the "
    "gateway",
)
vocabulary(
    "Manner",
    f"(?: at once| on one connection| behind a lock on the account(?:{_HELD}[01]\\.[0-9] s)?)?",
    str.strip,
    says="nothing for one after another, each on a new connection; `at once`; `on one "
    "connection`; or `behind a lock on the account`, which the suite holds until they overlap, "
    "and to which `that is held for 1.6 s` may be added",
)


@given("these {what:Bodies} are sent{to:To}{manner:Manner}")
@when("these {what:Bodies} are sent{to:To}{manner:Manner}")
def send_bodies(world: World, what: str, to: Services, manner: str) -> Cases:
    """Sends a body for each row of the table."""
    calls = tables.body_calls(world, what, to)
    for call in calls:
        if call.operation.body is ChaosConfig:
            world.chaos.last_sent = call.request["body"]
    return tables.answered(world, calls, _send(world, calls, manner))


@when("these calls are made{to:To}{manner:Manner}")
def make_calls(world: World, to: Services, manner: str) -> Cases:
    """Makes a call with no body for each row of the table, which gives its `method` and `path`."""
    calls = tables.path_calls(world, to)
    return tables.answered(world, calls, _send(world, calls, manner))


@when("these {what:Bodies} are sent{to:To} under one request id")
def send_under_one_id(world: World, what: str, to: Services) -> tuple[Cases, Figures]:
    """Sends them and reads the log of sanctions. Measures the `number of lookup lines with that
    id`, and the `number of those lines that hold a merchant's name`."""
    log, calls = RequestLog(world.stack, ["sanctions"]), tables.body_calls(world, what, to)
    for call in calls:
        call.request["request_id"] = log.request_id
    cases = tables.answered(world, calls, sending.in_turn(world.api, calls))
    return cases, lookup_figures(log.lookup_lines(), cases)


def _send(world: World, calls: Sequence[Call], manner: str) -> list[Answer[Any]]:
    if manner.startswith("behind a lock"):
        seconds = manner.partition(_HELD)[2].removesuffix(" s")
        return sending.behind_a_lock(world.books, calls, float(seconds or 0))
    send = {"at once": sending.at_once, "on one connection": sending.on_one_connection}
    return send.get(manner, sending.in_turn)(world.api, calls)
