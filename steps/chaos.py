"""Chaos control."""

from ledgerline_contracts import operations, preset
from ledgerline_contracts.services import SERVICES
from ledgerline_support.client.flag_words import parse_config
from ledgerline_support.common.errors import require
from ledgerline_support.common.waiting import eventually
from ledgerline_support.goals.chaos_control.configurations import (
    Announcement,
    Puts,
    Renewal,
    boundary_rows,
    put_all,
)
from ledgerline_support.goals.pathologies.queries import category_queries
from steps.language.gherkin import given, then, when
from steps.language.world import World


@given('"{words}" is in effect')
def in_effect(world: World, words: str) -> None:
    world.chaos.set(parse_config(words.split()))


@when('"{words}" is put, leaving delay_ms to its default')
def put_watched(world: World, words: str) -> Announcement:
    body = parse_config(words.split()).model_dump_json(exclude_unset=True)
    return Announcement.watch(world.stores, world.chaos, body)


@then("the answer, GET, the Redis key and the channel all give it, with a higher version")
def announced(world: World, announcement: Announcement) -> None:
    announcement.require_everywhere()


@when("these configurations are put")
def put_table(world: World) -> Puts:
    return put_all(world.chaos, world.table)


@when("each parameter is put at its default, at each bound and just beyond it")
def put_bounds(world: World) -> Puts:
    return put_all(world.chaos, list(boundary_rows()))


@then("each accepted one stood alone under a higher version, and no refused one changed anything")
def right_effects(world: World, puts: Puts) -> None:
    for put in puts.done:
        put.require_right_effect()


@when("{count:d} configurations are put at once")
def put_at_once(world: World, count: int) -> None:
    bodies = [{"flags": {}, "rate_ttl_seconds": 100 + index} for index in range(count)]
    sent = [world.chaos.send(body) for body in bodies]
    world.answers = [pending.answer() for pending in sent]


@then("each has a version of its own, and the highest is in effect everywhere within {seconds:g} s")
def versions_distinct(world: World, seconds: float) -> None:
    states = sorted((answer.data for answer in world.answers), key=lambda state: state.version)
    versions, look = [state.version for state in states], "whether the gateway stores atomically"
    require(len(set(versions)) == len(versions), "a version of its own for each", versions, look)
    stored = world.api.get(operations.GET_CHAOS)
    require(stored == states[-1], f"the stored configuration is {states[-1]}", stored, look)
    world.chaos.await_version(stored.version, seconds)


@when('"{first}" and then "{second}" are put')
def put_in_turn(world: World, first: str, second: str) -> Renewal:
    world.chaos.set(parse_config(first.split()))
    return Renewal.take(world.stores, world.chaos, parse_config(second.split()))


@then("the key ledgerline:fx:rates was loaded since the last, to live that long")
def rates_renewed(world: World, renewal: Renewal) -> None:
    renewal.require_fresh()


@when("all seven services are killed and started again")
def restart_all(world: World) -> None:
    for service in SERVICES:
        world.faults.inflict(service, "killed")
    world.faults.restore()


@then("every service reports the same chaos version within {seconds:g} s")
def same_version(world: World, seconds: float) -> None:
    assert world.chaos.last_set
    world.chaos.await_version(world.chaos.last_set.version, seconds)


@then("a history page of {rows:d} rows still takes at least {least:d} category queries")
def still_in_effect(world: World, rows: int, least: int) -> None:
    queries = next(category_queries(world.books, rows)).value
    expected = f"n_plus_one stays on in ledger, with at least {least} category queries a page"
    require(queries >= least, expected, f"{queries:g}", "where ledger gets its flags from")


@then("putting the clean configuration gets 503 dependency_unavailable")
def put_refused(world: World) -> None:
    world.chaos.put({"flags": {}}).expect("dependency_unavailable")


@then("once Redis is back, the services follow a change again within {seconds:g} s")
def follow_again(world: World, seconds: float) -> None:
    world.faults.restore()
    eventually(lambda: world.chaos.set(preset("clean")), seconds)
