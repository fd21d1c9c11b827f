"""Payments that compete."""

from ledgerline_support.goals.transaction.contention import Contention
from steps.language.gherkin import then, when
from steps.language.world import World


@when("deposits, withdrawals, repeats and reads arrive {at_once:d} at once, {rounds:d} times over")
def contend(world: World, at_once: int, rounds: int) -> Contention:
    """The scenario's accounts are asked for more than they hold, in amounts of about 1,000."""
    contention = Contention(world.bank)
    for _ in range(rounds):
        contention.run_round(at_once)
    return contention


@then("all that the callers were told fits one order per account that respects real time")
def answers_fit_one_order(world: World, contention: Contention) -> None:
    """Each booking, refusal and balance read has a place in the order of the account's seqs."""
    contention.require_serial_order()
    world.notes.evidence.append(contention.summary)
