"""Off, on and off again."""

import math

from ledgerline_support.client.flag_words import parse_config
from ledgerline_support.common.errors import require
from ledgerline_support.goals.pathologies import (
    cache,
    contention,
    crash,
    fan_out,
    lag,
    leak,
    queries,
    waits,
)
from ledgerline_support.goals.pathologies.arms import Arms, off_on_off
from ledgerline_support.goals.timed_calls import seconds_of, send_score
from steps.language.gherkin import given, then, vocabulary, when
from steps.language.world import World

ARMS = ' with "{words}" off, on and off again'
vocabulary("Arms", "on or off|off|on")
vocabulary("Unit", "(?: ms| MiB| %)?")


@when("{count:d} scores at once and other calls are timed" + ARMS)
def slow_dependency(world: World, count: int, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: waits.where_the_delay_shows(world.bank, count),
    )


@when("{count:d} screenings are timed in turn" + ARMS)
def tail_latency(world: World, count: int, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda config: waits.screening_tail(world.api, config, count),
    )


@when("a history page of {rows:d} rows is read" + ARMS)
def one_page_size(world: World, rows: int, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: queries.category_queries(world.books, rows),
    )


@when("history pages of {few:d} and {many:d} rows are read" + ARMS)
def n_plus_one(world: World, few: int, many: int, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: queries.category_queries(world.books, few, many),
    )


@when("the probe account's history is explained and read" + ARMS)
def missing_index(world: World, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: queries.history_scans(world.stack, world.api),
    )


@when("12 of them are locked and all are paid" + ARMS)
def pool_starvation(world: World, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: contention.bookings_on_locked_accounts(world.books),
    )


@when("one is locked and both are paid" + ARMS)
def lock_contention(world: World, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: contention.booking_beside_a_held_one(world.books),
    )


@when("{count:d} scores at once are timed beside health checks" + ARMS)
def blocking_event_loop(world: World, count: int, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: waits.scores_beside_health_checks(world.api, count),
    )


@then('under "{words}" the slowest of {count:d} scores rises by less than {limit:d} ms')
def waits_overlap(world: World, measured: Arms, words: str, count: int, limit: int) -> None:
    world.chaos.set(parse_config(words.split()))
    slowest = 1000 * max(seconds_of([send_score(world.api) for _ in range(count)]))
    rise = slowest - measured.series["slowest score"].values["off again"]
    expected = f"under {words}, risk's waits overlap: the slowest rises by less than {limit} ms"
    require(rise < limit, expected, f"by {rise:.0f} ms", margin=limit / 2000)
    world.notes.evidence.append(f"slowest score under {words}: {slowest:.0f} ms")


@when("a payment's screenings are counted" + ARMS)
def chatty_sanctions(world: World, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: fan_out.screenings_per_payment(world.books, world.calls),
    )


@when("a payment meets a sanctions outage" + ARMS)
def retry_storm(world: World, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: fan_out.screenings_per_outage(world.bank, world.calls),
    )


@given("risk is warmed up with {count:d} scores")
def warm_risk(world: World, count: int) -> None:
    leak.warm_up(world.api, world.faults, world.cleanup, count)


@given('risk has kept {count:d} scores before, under "{words}"')
def kept_before(world: World, count: int, words: str) -> None:
    leak.keep_once(world.chaos, world.faults, parse_config([words]), count)


@when("{count:d} scores are made" + ARMS)
def unbounded_cache(world: World, count: int, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: leak.growth_over_scores(world.stack, world.api, count),
    )


@when("{rate:d} scores a second are made for {seconds:d} s" + ARMS)
def unbounded_cache_at_length(world: World, rate: int, seconds: int, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: leak.growth_under_load(world.stack, world.api, rate, seconds),
    )


@when("the groups are watched after {count:d} bookings" + ARMS)
def slow_consumer(world: World, count: int, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: lag.backlogs_after_a_burst(world.books, count),
    )


@when("foreign payments come at {rate:d} a second for {seconds:g} s" + ARMS)
def cold_cache(world: World, rate: int, seconds: float, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda config: cache.cache_under_payments(world.books, config, rate, seconds),
    )


@when("a purchase with no category is made" + ARMS)
def unhandled_exception(world: World, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: crash.purchase_without_category(world.books),
    )


@when("the gateway's health is probed" + ARMS)
def healthcheck_cascade(world: World, words: str) -> Arms:
    return off_on_off(
        world.stack,
        world.chaos,
        world.notes,
        words,
        lambda _: fan_out.health_checks_per_probe(world.api, world.faults, world.calls),
    )


@then("a probe of the gateway gets 200, and the five services that are left log it")
def cascade_goes_on(world: World) -> None:
    reached = fan_out.reached_by_a_probe(world.api, world.faults, world.calls)
    look = "whether the gateway's /healthz stops at the first failure"
    require(len(reached) == 5, "five services log the probe", f"only {reached}", look)


@then("the {name} is {value:g} with the flag {arms:Arms}")
def is_exactly(world: World, measured: Arms, name: str, value: float, arms: str) -> None:
    measured.series[name].require_within(arms, value, value)


@then("the {name} is at most {value:g}{unit:Unit} with the flag {arms:Arms}")
def is_at_most(world: World, measured: Arms, name: str, value: float, arms: str, **_: str) -> None:
    measured.series[name].require_within(arms, -math.inf, value)


@then("the {name} is at least {value:g}{unit:Unit} with the flag {arms:Arms}")
def is_at_least(world: World, measured: Arms, name: str, value: float, arms: str, **_: str) -> None:
    measured.series[name].require_within(arms, value, math.inf)


@then("the {name} is from {lowest:g} to {highest:g}{unit:Unit} with the flag {arms:Arms}")
def is_between(
    world: World, measured: Arms, name: str, lowest: float, highest: float, arms: str, **_: str
) -> None:
    measured.series[name].require_within(arms, lowest, highest)


@then("the {name} rises by at least {value:g}{unit:Unit} with the flag on")
def rises(world: World, measured: Arms, name: str, value: float, **_: str) -> None:
    measured.series[name].require_rise(value)


@then("the {name} rises by less than {value:g}{unit:Unit} with the flag on")
def barely_rises(world: World, measured: Arms, name: str, value: float, **_: str) -> None:
    measured.series[name].require_no_rise(value)


@then("the {name} grows at least {factor:g} times with the flag on")
def grows(world: World, measured: Arms, name: str, factor: float) -> None:
    measured.series[name].require_factor(factor)
