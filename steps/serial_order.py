from ledgerline_support.goals.transaction.contention import Contention
from steps.language.gherkin import given, then, when
from steps.language.world import World


@given("{count:d} accounts with too little money for all who will ask")
def open_poor_accounts(world: World, count: int) -> None:
    world.bank.open_many(count, balance=500)


@when("deposits, withdrawals, repeats and reads arrive {at_once:d} at once, {rounds:d} times over")
def contend(world: World, at_once: int, rounds: int) -> Contention:
    contention = Contention(world.bank)
    for _ in range(rounds):
        contention.run_round(at_once)
    return contention


@then("all that the callers were told fits one order per account that respects real time")
def answers_fit_one_order(world: World, contention: Contention) -> None:
    contention.require_serial_order()
    world.notes.evidence.append(contention.summary)
