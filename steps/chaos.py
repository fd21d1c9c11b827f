"""Chaos control."""

from ledgerline_contracts import ChaosState, operations
from ledgerline_contracts.events import RATES_KEY
from ledgerline_support.client.cases import Cases
from ledgerline_support.client.flag_words import parse_config
from ledgerline_support.common.errors import require
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.common.waiting import eventually
from ledgerline_support.goals.chaos_control import configurations
from ledgerline_support.goals.chaos_control.configurations import Puts
from ledgerline_support.goals.pathologies.queries import category_queries
from steps.language import tables
from steps.language.gherkin import given, then, when
from steps.language.world import World


@given('"{words}" is in effect')
@when('"{words}" is in effect')
def in_effect(world: World, words: str) -> ChaosState:
    """Puts a configuration, in the words of `ledgerline chaos`, and waits until every service
    reports it. The flags are reset after the scenario."""
    return world.chaos.set(parse_config(words.split()))


@when('"{words}" is in effect within {seconds:g} s')
def in_effect_soon(world: World, words: str, seconds: float) -> None:
    """Puts a configuration again and again until every service reports it, as after an outage."""
    eventually(lambda: in_effect(world, words), seconds)


@when("these configurations are put")
def put_table(world: World) -> tuple[Cases, Puts]:
    """Puts each row, and notes what GET, the Redis key and the channel then give."""
    calls = tables.body_calls(world, "configurations", ["gateway"])
    bodies = [call.request["body"] for call in calls]
    puts = Puts.take(world.stores, world.chaos, world.cleanup, bodies)
    return tables.answered(world, calls, [put.answer for put in puts.done]), puts


@then("each accepted one stood alone under a higher version, and no refused one changed anything")
def right_effects(world: World, puts: Puts) -> None:
    """The answer and GET give just what was put, with every default filled in."""
    for put in puts.done:
        put.require_right_effect()


@then("each accepted one was stored in the key ledgerline:chaos and published on its channel")
def stored_and_announced(world: World, puts: Puts) -> None:
    """Both hold the same JSON as the answer."""
    puts.require_stored_and_announced()


@when("clean configurations are put until the version has one more digit, as from 9 to 10")
def put_past_a_power_of_ten(world: World) -> Cases:
    """Puts only one if that would take more than 100."""
    return Cases.of(configurations.put_until_a_digit_longer(world.chaos))


@then("each has a version of its own, and GET gives the highest")
def versions_distinct(world: World, cases: Cases) -> None:
    """No two configurations of the last step got one version, and none replaced a later one."""
    states = sorted((answer.data for answer in cases.answers), key=lambda state: state.version)
    versions, look = [state.version for state in states], "whether the gateway stores atomically"
    require(len(set(versions)) == len(versions), "a version of its own for each", versions, look)
    stored = world.api.get(operations.GET_CHAOS)
    require(stored == states[-1], f"the stored configuration is {states[-1]}", stored, look)


@when("every service has reported the highest version, within {seconds:g} s")
@then("every service reports the highest version within {seconds:g} s")
def highest_version(world: World, handed: tuple[ChaosState | Cases, ...], seconds: float) -> None:
    """Each `/healthz` gives the highest chaos version that the scenario was told."""
    told = [answer.data for it in handed if isinstance(it, Cases) for answer in it.successes()]
    versions = [it.version for it in (*handed, *told) if isinstance(it, ChaosState)]
    world.chaos.await_version(max(versions), seconds)


@when("ledger has reported that version or 0")
def last_version_or_none(world: World, state: ChaosState) -> None:
    """After a start without Redis, it has no configuration, unless it stored the last one."""
    seen = world.api.get(operations.HEALTH["ledger"]).chaos_version
    expected = f"ledger reports the chaos version 0, or {state.version} if that is in effect"
    require(seen in (0, state.version), expected, seen, "what it reports before it has read Redis")


@when("a history page of {rows:d} rows is read")
def read_history_page(world: World, rows: int) -> Figures:
    """Measures the `number of category queries` that it takes."""
    queries = next(category_queries(world.books, rows)).value
    look = "where ledger gets its flags from, and when it reports their version"
    return Figures({"number of category queries": Figure(queries, look=look)})


@when("every subscription to Redis is cut")
def cut_subscriptions(world: World) -> None:
    """Closes the connections that listen on a channel, so that they miss what is published."""
    world.stores.redis.client_kill_filter(_type="pubsub")


@given("Redis has no key ledgerline:chaos")
def delete_chaos_key(world: World) -> None:
    """Deletes the key, and puts it back after the scenario."""
    configurations.delete_key(world.stores, world.faults, world.cleanup)


@given("ledgerline:fx:rates has {seconds:d} s to live")
def age_rates(world: World, seconds: int) -> None:
    """Sets the key's life, so that a new load can be told from the last."""
    world.stores.redis.expire(RATES_KEY, seconds)
