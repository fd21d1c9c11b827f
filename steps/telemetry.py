"""G12: traces, metrics and logs."""

from ledgerline_contracts import SERVICES, Service
from ledgerline_support.common.figures import Figures
from ledgerline_support.evidence.telemetry.caller import Caller
from ledgerline_support.goals.telemetry import (
    cardinality,
    correlation,
    counts,
    durations,
    naming,
    privacy,
    resilience,
    sampling,
    saturation,
    visits,
)
from ledgerline_support.goals.telemetry.durations import Delayed
from ledgerline_support.goals.telemetry.traces import PAYMENTS, Traced
from steps.language.gherkin import listed, then, vocabulary, when
from steps.language.world import World

_SENDER = f"(?:{'|'.join(SERVICES)})"
_STRAINS = [
    "[4-9] payments wait for ledger's pool",
    "insights fall [0-9]+ events behind",
    "risk keep [0-9]+ MiB more",
]
vocabulary("Sender", _SENDER, says="a service")
vocabulary("Senders", f"{_SENDER}(?:(?:, | and ){_SENDER})*", listed, says="a list of services")
vocabulary("TracedPayment", "|".join(PAYMENTS), says=" or ".join(f"`{it}`" for it in PAYMENTS))
vocabulary("Sampled", "sampled|unsampled", "sampled".__eq__, says="`sampled` or `unsampled`")
vocabulary("Marked", "marked|not marked", "marked".__eq__, says="`marked` or `not marked`")
vocabulary("CalledStore", "Postgres|Redis", str.lower, says="`Postgres` or `Redis`")
vocabulary("Strain", "|".join(_STRAINS), says="a resource, and how far it is strained")
vocabulary("ReceiverState", "frozen|gone", says="`frozen` or `gone`")


@when("a payment {kind:TracedPayment} is traced")
def trace_a_payment(world: World, kind: str) -> Traced:
    """Makes that payment with a `traceparent`, and gives the `number of spans whose parent is
    missing` and the `number of stack frames in the trace`."""
    caller = Caller()
    traced = Traced(world.testbed.recording(), caller)
    PAYMENTS[kind](world.bank, world.faults, caller)
    return traced


@then("the trace has a server span of {services:Senders}")
def has_servers(world: World, traced: Traced, services: list[Service]) -> None:
    """Each of these services has a span of the kind SERVER in the payment's trace."""
    traced.require_servers(services)
    world.notes.evidence.append(f"spans in the trace: {len(traced.tree().spans)}")


@then("the server span of {outer:Sender} encloses that of {inner:Senders}")
def encloses(world: World, traced: Traced, outer: Service, inner: list[Service]) -> None:
    """The callees' server spans descend from their caller's."""
    traced.require_inside(inner, outer)


@then("the server span of {service:Sender} encloses a call to {store:CalledStore}")
def encloses_a_call(world: World, traced: Traced, service: Service, store: str) -> None:
    """A span of that service for that store descends from its server span."""
    traced.require_call(service, store)


@then("the server spans of {services:Senders} are {failed:Marked} as errors")
def marked(world: World, traced: Traced, services: list[Service], failed: bool) -> None:
    """Their status is Error, or is not."""
    traced.require_marks(services, failed)


@then("the work of {services:Senders} joins the trace")
def joins(world: World, traced: Traced, services: list[Service]) -> None:
    """Each has a span in the payment's trace, or one that is linked to it."""
    traced.require_joined(services)


@when("every service is called under {count:d} {sampled:Sampled} traces")
def call_every_service(world: World, count: int, sampled: bool) -> Figures:
    """Calls each service once for each trace, and gives the `number of services` `that are badly
    named`, `that drop a trace`, `that trace a call`, `with no histogram of durations`, `whose
    records lack structure, a level or the request id` and `whose records lack the trace id`."""
    recording, callers = world.testbed.recording(), visits.callers(count, sampled)
    visits.visit(world.api, (caller.headers for caller in callers))
    which = {
        "that are badly named": lambda: naming.badly_named(recording),
        "that drop a trace": lambda: sampling.services_that_drop(recording, callers),
        "that trace a call": lambda: sampling.services_that_trace(recording, callers),
        "with no histogram of durations": lambda: durations.without_histogram(recording),
        "whose records lack structure, a level or the request id": lambda: (
            correlation.without_structure(recording, callers)
        ),
        "whose records lack the trace id": lambda: correlation.without_trace_id(recording, callers),
    }
    return Figures({f"number of services {words}": it for words, it in which.items()})


@when("the gateway is called up to {count:d} times with no traceparent")
def call_untraced(world: World, count: int) -> Figures:
    """Asks for the rates until a trace arrives, and gives the `number of traces that start`."""
    started = sampling.traces_started(world.testbed.recording(), count)
    return Figures({"number of traces that start": started})


@when("the stack is idle for {seconds:g} s")
def idle(world: World, seconds: float) -> Figures:
    """Sends nothing, and gives the `number of traces that start` meanwhile."""
    started = sampling.traces_while_idle(world.testbed.recording(), seconds)
    return Figures({"number of traces that start": started})


@when("these calls are counted")
def count_calls(world: World) -> Figures:
    """Makes each call so many `times`, and gives the `number of services that miscount them`."""
    rows = [
        counts.Row(int(it["times"]), it["call"], int(it["status"]), listed(it["also served by"]))
        for it in world.table
    ]
    wrong = counts.miscounting(world.testbed.recording(), world.bank, rows)
    return Figures({"number of services that miscount them": wrong})


@when("risk is made to hold up {count:d} payments for {delay:d} ms")
def delay_payments(world: World, count: int, delay: int) -> Delayed:
    """Makes the payments at once, between two readings of the metrics."""
    return durations.delayed_payments(world.testbed.recording(), world.bank, count, delay)


@then("a histogram of {service:Sender} shows that delay, in its unit and in its buckets")
def shows_the_delay(world: World, delayed: Delayed, service: Service) -> None:
    """Its sum rose by the delay, and its buckets tell that from a tenth of it."""
    world.notes.evidence.append(delayed.require_shown(service))


@when("{count:d} new accounts are used, and as many unknown paths are asked of each service")
def use_new_names(world: World, count: int) -> Figures:
    """Gives the `largest number of new series in a service` and the `number of span names with an
    id, a merchant or a path in them`."""
    return cardinality.after_new_names(world.testbed.recording(), world.bank, count)


@when("the suite makes {strain:Strain}")
def strain_a_resource(world: World, strain: str) -> Figures:
    """Makes `N payments wait for ledger's pool`, `insights fall N events behind` or `risk keep
    N MiB more`, and gives the `number of series that show it`."""
    recording = world.testbed.recording()
    [amount] = (int(word) for word in strain.split() if word.isdigit())
    if "pool" in strain:
        found = saturation.showing_the_pool(recording, world.bank, amount)
    elif "insights" in strain:
        found = saturation.showing_the_backlog(recording, world.bank, amount)
    else:
        found = saturation.showing_memory(recording, world.faults, world.cleanup, amount)
    if found.value:
        world.notes.evidence.append(f"shown by {found.detail}")
    return Figures({"number of series that show it": found})


@when("a customer opens an account, pays, is refused and reads it all back")
def serve_a_customer(world: World) -> Figures:
    """Gives the `number of places that show` `the holder's name`, `the merchant's name` and `a
    store's password`."""
    return privacy.after_a_customer(world.testbed.recording(), world.books)


@when("{count:d} payments are made while the receiver is {state:ReceiverState}")
def pay_without_a_receiver(world: World, count: int, state: str) -> Figures:
    """Gives the `rise of the slowest payment` and the `number of signals that stay away
    afterwards`."""
    return resilience.without_a_receiver(world.testbed.recording(), world.bank, count, state)
