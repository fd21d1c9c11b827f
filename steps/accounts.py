"""Accounts, and what they hold at the start."""

from itertools import cycle, islice

from ledgerline_contracts import operations
from ledgerline_contracts.fields import CURRENCIES
from ledgerline_contracts.seed import CATEGORY_COUNT
from ledgerline_support.goals.transaction import planting
from steps.language.gherkin import given, then, vocabulary
from steps.language.world import World

CATEGORY_IDS = range(1, CATEGORY_COUNT + 1)

vocabulary(
    "Accounts",
    "an account|[0-9]+ accounts",
    lambda words: 1 if words == "an account" else int(words.split()[0]),
    says="`an account`, or such as `2 accounts`",
)
vocabulary("Currency", "|".join(CURRENCIES), says="`EUR`, `USD` or `GBP`")


@given("a funded account")
@given("{count:d} funded accounts")
def funded_accounts(world: World, count: int = 1) -> None:
    """Opens accounts in EUR, and deposits 1,000,000,000 cents in each."""
    world.bank.open_many(count)


@given("{count:Accounts} with {balance:d} {currency:Currency} cents")
def accounts_with_balance(world: World, count: int, balance: int, currency: str) -> None:
    """Opens accounts, and deposits this much in each unless it is 0."""
    world.bank.open_many(count, currency, balance)


@given("an account with {count:d} categorised purchases")
def categorised_purchases(world: World, count: int) -> None:
    """Opens a funded account, and books purchases in each category in turn."""
    _purchase(world, list(islice(cycle(CATEGORY_IDS), count)))


@given("an account with {count:d} purchases in all categories and in none")
def mixed_purchases(world: World, count: int) -> None:
    """Opens a funded account, and books purchases with no category and in each one in turn."""
    _purchase(world, list(islice(cycle([None, *CATEGORY_IDS]), count)))


def _purchase(world: World, categories: list[int | None]) -> None:
    account = world.bank.open()
    world.bank.book_all([world.bank.payload(account, category_id=it) for it in categories])


@given("an account whose row says it holds {balance:d} cents")
def planted_balance(world: World, balance: int) -> None:
    """Opens an account and writes this balance into Postgres, since deposits would take too long.
    Its books do not reconcile."""
    planting.plant_balance(world.stores, world.cleanup, world.bank.open(balance=0), balance)


@given("the seed's probe account")
def probe_account(world: World) -> None:
    """Makes the manifest's probe account the scenario's own. Its books do not reconcile."""
    world.bank.chosen = world.api.get(
        operations.GET_ACCOUNT, id=world.stack.manifest.probe_account_id
    )


@then("the account holds {balance:d} cents")
def holds(world: World, balance: int) -> None:
    """The gateway gives this balance for the scenario's account."""
    read = world.api.call(operations.GET_ACCOUNT, id=world.account.id)
    if read.data.balance_minor != balance:
        raise read.failure(f"with balance_minor {balance}", str(read.data.balance_minor))
