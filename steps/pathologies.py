"""A flag off, on and off again."""

from ledgerline_support.common.figures import Bounds, Figure, Figures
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
from ledgerline_support.goals.pathologies.arms import Experiment
from ledgerline_support.goals.pathologies.symptoms import Symptoms, first_astray
from steps.language.gherkin import given, then, vocabulary, when
from steps.language.world import World

vocabulary("Arms", "on or off|off|on", says="`on`, `off`, or `on or off`")
vocabulary("Unit", "(?: ms| MiB| %)?", says="` ms`, ` MiB`, ` %` or nothing")


@given('"{words}" is tried off, on and off again')
def experiment(world: World, words: str) -> Experiment:
    """Each later step that starts with "each time" runs three times: with this flag off, on and
    off again."""
    return Experiment(words, world.chaos, world.stack.host, world.notes)


@when("each time, {count:d} scores are sent at once while risk's health is probed")
def scores_at_once(world: World, tried: Experiment, count: int) -> None:
    """Gives the fastest score, the slowest score and the slowest health check."""
    tried.measure(lambda: waits.scores_at_once(world.api, count))


@when("each time, all accounts are paid at once")
def payments_at_once(world: World, tried: Experiment) -> None:
    """Gives the fastest payment."""
    tried.measure(lambda: waits.payments_at_once(world.bank))


@when("each time, {count:d} screenings are sent in turn")
def screenings_in_turn(world: World, tried: Experiment, count: int) -> None:
    """Gives the median screening. Under `tail_latency` the beat is every `nth` call, and this gives
    the number of slow screenings on the beat and off the beat, and the fastest screening on the
    beat."""
    tail = tried.on.flags.get("tail_latency")
    tried.measure(lambda: waits.screenings_in_turn(world.api, count, tail.nth if tail else 1))


@when("each time, a history page of {rows:d} rows is read")
def history_page(world: World, tried: Experiment, rows: int) -> None:
    """Gives the number of category queries for so many rows, and the median page."""
    tried.measure(lambda: queries.category_queries(world.books, rows))


@when("each time, its history is explained and read")
def history_plan(world: World, tried: Experiment) -> None:
    """Gives the number of sequential scans in the plan, and the number of blocks read per page."""
    tried.measure(lambda: queries.history_scans(world.books))


@when("each time, the suite locks {count:d} of the accounts, pays those, and then pays a free one")
def locked_accounts(world: World, tried: Experiment, count: int) -> None:
    """Gives the number of bookings waiting inside Postgres, blocked by another booking, and
    completed meanwhile."""
    tried.measure(lambda: contention.bookings_on_locked_accounts(world.books, count))


@when('each time, a payment is made to "{merchant}"')
def screened_payment(world: World, tried: Experiment, merchant: str) -> None:
    """Gives the number of screenings, and the time between screenings."""
    tried.measure(lambda: fan_out.screenings_per_payment(world.bank, world.calls, merchant))


@when("each time, a merchant from each of the 8 watchlists is paid")
def listed_merchants(world: World, tried: Experiment) -> None:
    """Gives the number of refusals."""
    tried.measure(lambda: fan_out.watchlists_enforced(world.books))


@when("the flag is switched {arm:Arms}")
def switch(world: World, tried: Experiment, arm: str) -> None:
    """For the steps that follow, which do not start with "each time"."""
    tried.switch(on=arm == "on")


@when("a payment meets a frozen sanctions")
def frozen_sanctions(world: World) -> Figures:
    """Gives the status of that payment, and the time to its answer in seconds."""
    return fan_out.payment_at_frozen_sanctions(world.bank, world.faults)


@given("risk is warmed up with {count:d} scores")
def warm_risk(world: World, count: int) -> None:
    """Lets a runtime grow its heap before memory is measured."""
    leak.warm_up(world.api, world.faults, world.cleanup, count)


@given("risk has kept {count:d} scores under that flag before")
def kept_before(world: World, tried: Experiment, count: int) -> None:
    """Memory that risk then gave back must not count toward the ceiling."""
    leak.keep_once(world.chaos, world.faults, tried.on, count)


@when("each time, {count:d} scores are sent in turn")
def scores_in_turn(world: World, tried: Experiment, count: int) -> None:
    """Gives the memory growth of risk."""
    tried.measure(lambda: leak.growth_over_scores(world.stack, world.api, count))


@when("each time, {rate:d} scores a second are sent for {seconds:d} s")
def steady_scores(world: World, tried: Experiment, rate: int, seconds: int) -> None:
    """Gives the memory growth of risk."""
    tried.measure(lambda: leak.growth_under_load(world.stack, world.api, rate, seconds))


@when("each time, {count:d} payments are made and the consumers get the time that the rules give")
def backlogs(world: World, tried: Experiment, count: int) -> None:
    """Gives the backlog of insights and of notifier at that moment, and the time to drain."""
    tried.measure(lambda: lag.backlogs_after_a_burst(world.books, count))


@when("the events of {count:d} payments queue up for insights")
def queue_up(world: World, count: int) -> Figures:
    """Gives the time that insights takes for the rest, in seconds from when a step asks for it."""
    lag.let_a_backlog_build(world.books, count)
    return Figures(
        {"time that insights takes for the rest": lambda: lag.seconds_to_drain(world.books)}
    )


@when("each time, foreign payments come at {rate:d} a second for {seconds:g} s")
def foreign_payments(world: World, tried: Experiment, rate: int, seconds: float) -> None:
    """Gives the number of expiries of the cached rates, the least and the most life left in the
    key, and the spike after an expiry."""
    tried.measure(lambda: cache.cache_under_payments(world.books, tried.on, rate, seconds))


@when("each time, a purchase with no category is made, and then three other payments")
def uncategorised_purchase(world: World, tried: Experiment) -> None:
    """Gives the number of 500 answers, of logged frames with a file and a line, and of other
    payments refused. A 500 that holds a stack trace fails at once."""
    tried.measure(lambda: crash.purchase_without_category(world.books))


@when("each time, the gateway's health is probed")
def probe(world: World, tried: Experiment) -> None:
    """Gives the number of services that the probe reaches. The probe must get 200."""
    tried.measure(lambda: fan_out.health_checks_per_probe(world.api, world.faults, world.calls))


@when("each time, the gateway's health is probed while {part:Part} is frozen for {delay:d} ms")
def probe_past_frozen(world: World, tried: Experiment, part: str, delay: int) -> None:
    """Gives the time to the probe's answer."""
    probe_it = fan_out.probe_past_a_frozen_service
    tried.measure(lambda: [probe_it(world.api, world.faults, part, delay / 1000)])


@when("the gateway's health is probed")
def probe_once(world: World) -> Figures:
    """Gives the number of services that the probe reaches. The probe must get 200."""
    readings = fan_out.health_checks_per_probe(world.api, world.faults, world.calls)
    look = "whether the gateway's /healthz stops at the first failure"
    return Figures({it.name: Figure(it.value, look=look) for it in readings})


@when("each of these flags is switched off and on while the others are on, at their mildest")
def beside_the_others(world: World) -> Figures:
    """Gives the number of flags whose symptom does not follow them."""
    symptoms = Symptoms(world.books, world.faults, world.calls)
    astray = first_astray(symptoms, world.chaos, [row["flag"] for row in world.table])
    return Figures({"number of flags whose symptom does not follow them": astray})


@then("the {name} is {bounds:Bounds} with the flag {arms:Arms}")
def within(world: World, tried: Experiment, name: str, bounds: Bounds, arms: str) -> None:
    """With the flag off, both off arms must hold it."""
    tried.series(name).require_within(arms, bounds)


@then("the {name} rises by at least {value:g}{unit:Unit} with the flag on")
def rises(world: World, tried: Experiment, name: str, value: float, **_: str) -> None:
    """Over each of the two off arms."""
    tried.series(name).require_rise(value)


@then("the {name} rises by less than {value:g}{unit:Unit} with the flag on")
def barely_rises(world: World, tried: Experiment, name: str, value: float, **_: str) -> None:
    """Over the lower of the two off arms."""
    tried.series(name).require_no_rise(value)


@then("the {name} grows at least {factor:g} times with the flag on")
def grows(world: World, tried: Experiment, name: str, factor: float) -> None:
    """Over each of the two off arms. For counts: an evenly slow stack has no ratio of times."""
    tried.series(name).require_factor(factor)
