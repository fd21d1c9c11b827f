from ledgerline_support.gherkin import given, then, when
from ledgerline_support.model.contention import Contention
from ledgerline_support.world import World


@given("{count:d} accounts with too little money for all who will ask")
def open_poor_accounts(world: World, count: int) -> None:
    world.bank.open_many(count, balance=500)


@when("deposits, withdrawals, repeats and reads arrive {at_once:d} at once, {rounds:d} times over")
def contend(world: World, at_once: int, rounds: int) -> None:
    contention = world.keep(Contention(world))
    for _ in range(rounds):
        contention.run_round(at_once)


@then("all that the callers were told fits one order per account that respects real time")
def answers_fit_one_order(world: World) -> None:
    contention = world.recall(Contention)
    contention.require_serial_order()
    world.evidence.append(contention.summary)
