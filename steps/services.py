"""The seven services as processes, and what they must not have yet."""

import json
import re
from contextlib import suppress

from ledgerline_contracts import SERVICES, deadlines, operations
from ledgerline_support.client.cases import Cases
from ledgerline_support.common.errors import Skipped, require
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.common.text import shorten
from ledgerline_support.common.waiting import eventually
from ledgerline_support.goals.services.separation import LoneStarts, Separation
from ledgerline_support.oracle.consumer_check import await_published
from ledgerline_support.stack.identity import require_connected
from ledgerline_support.stack.stack import NEEDS_CONTROL
from steps.language.gherkin import then, when
from steps.language.world import World

TRACE_HEADER = re.compile(
    r"\b(traceparent|tracestate|traceresponse|uber-trace-id|x-b3-\w+|x-amzn-trace-id"
    r"|x-cloud-trace-context|x-datadog-trace-id|sentry-trace|x-trace-id)\b|^b3$",
    re.IGNORECASE,
)
CALLERS_TRACE = {"traceparent": f"00-{'1' * 32}-{'2' * 16}-01"}


@when("every service is asked for its health")
def ask_health(world: World) -> Cases:
    """Calls `/healthz` at all seven."""
    return Cases.of([world.api.call(operations.HEALTH[service]) for service in SERVICES])


@then("each gives its own name and an instance id that no other gives")
def seven_identities(world: World, cases: Cases) -> None:
    """The seven health answers tell the services apart."""
    instances = [answer.data.instance_id for answer in cases.answers]
    for service, answer in zip(SERVICES, cases.answers, strict=True):
        if answer.data.service != service:
            raise answer.failure(f"with the service {service!r}", repr(answer.data.service))
        if instances.count(answer.data.instance_id) > 1:
            raise answer.failure("with an instance id of its own", "one that another gives too")


@then("Redis has a client named after each instance, and Postgres one named after ledger's")
def connections_named(world: World) -> None:
    """The names are the instance ids in `/healthz`. After a fault, this may take 10 s."""
    instances = {service: world.stack.health(service).instance_id for service in SERVICES}
    seconds = deadlines.RECOVERY if world.faults.windows else deadlines.CHAOS_IN_EFFECT
    eventually(lambda: require_connected(world.stack, instances), seconds)


@when("each service in turn is frozen")
def freeze_each(world: World) -> Figures:
    """Gives the `number of services that fall silent with another`, or answer for a frozen one."""
    breaches = Figure.of_breaches(Separation.take(world.faults).require_only_victim_silent)
    return Figures({"number of services that fall silent with another": breaches})


@when("all seven are killed, and each is started while the other six are dead or frozen")
def start_each_alone(world: World) -> Figures:
    """Gives the `number of services that` `do not serve alone` and `keep their instance id`."""
    starts = LoneStarts.take(world.bank, world.faults)
    checks = {
        "number of services that do not serve alone": starts.require_all_served,
        "number of services that keep their instance id": starts.require_new_instances,
    }
    return Figures({name: Figure.of_breaches(check) for name, check in checks.items()})


@then("no line in any service's log is a JSON object")
def no_json_logs(world: World) -> None:
    """Looks through all that each service has logged since the run began."""
    for service in SERVICES:
        for line in re.findall(
            r"^\s?\{.*\}\s?$", world.stack.part(service).log.text(), re.MULTILINE
        ):
            with suppress(ValueError, RecursionError):
                json.loads(line)
                require(False, f"{service} logs plain text", shorten(line, 300), "--instrumented")


@when("a payment is made and every service is asked for its health, under a caller's trace")
def calls_under_a_trace(world: World) -> Figures:
    """Sends `traceparent`, and gives the `number of trace headers in` `answers` and `events`."""
    payment = world.bank.pay(world.bank.payload(world.account), headers=CALLERS_TRACE)
    await_published(world.books, [payment.data])
    health = [world.api.call(it, headers=CALLERS_TRACE) for it in operations.HEALTH.values()]
    in_answers = [
        f"{text} from {answer.operation.service}"
        for answer in Cases.of([payment, *health]).answers
        for text in [*answer.exchange.headers, answer.exchange.headers.get("server-timing", "")]
        if TRACE_HEADER.search(text)
    ]
    in_events = [it for it in world.stream.entries if TRACE_HEADER.search(json.dumps(it))]
    return Figures(
        {
            "number of trace headers in answers": Figure.counting(in_answers, "--instrumented"),
            "number of trace headers in events": Figure.counting(in_events, "--instrumented"),
        }
    )


@then("no process has called the OTLP endpoint, and no container has an exporter configured")
def no_export(world: World) -> None:
    """Nothing tries to export telemetry."""
    if not world.stack.exporters:
        raise Skipped(f"This needs to see how the services are started. {NEEDS_CONTROL}")
    signs = world.stack.exporters()
    require(not signs, "no service exports telemetry", "; ".join(signs), "--instrumented")
