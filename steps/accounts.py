"""Accounts, and what they hold at the start."""

import json
from itertools import cycle, islice

from ledgerline_contracts import operations
from ledgerline_contracts.fields import CURRENCIES
from ledgerline_contracts.seed import CATEGORY_COUNT
from ledgerline_support.client.cases import Cases
from ledgerline_support.goals.transaction.paging import AccountListing
from steps.language.gherkin import given, then, when
from steps.language.tables import send_table
from steps.language.world import World

CATEGORY_IDS = range(1, CATEGORY_COUNT + 1)


@given("a funded account")
@given("{count:d} funded accounts")
def funded_accounts(world: World, count: int = 1) -> None:
    world.bank.open_many(count)


@given("a funded account in each currency")
def funded_in_each_currency(world: World) -> None:
    for currency in CURRENCIES:
        world.bank.open(currency)


@given("an account with {balance:d} {currency} cents")
def account_with_balance(world: World, balance: int, currency: str) -> None:
    world.bank.open(currency, balance)


@given("an account with {count:d} categorised purchases")
def categorised_purchases(world: World, count: int) -> None:
    _purchase(world, list(islice(cycle(CATEGORY_IDS), count)))


@given("an account with {count:d} purchases in all categories and in none")
def mixed_purchases(world: World, count: int) -> None:
    _purchase(world, list(islice(cycle([None, *CATEGORY_IDS]), count)))


def _purchase(world: World, categories: list[int | None]) -> None:
    account = world.bank.open()
    world.bank.book_all([world.bank.payload(account, category_id=it) for it in categories])


@given("an account whose row says it holds {balance:d} cents")
def planted_balance(world: World, balance: int) -> None:
    # Reaching it by deposits would take 9,008 of them.
    add = "UPDATE accounts SET balance_minor = balance_minor + %s WHERE id = %s RETURNING id"
    account = world.bank.open(balance=0)
    world.stores.rows(add, [balance, account.id])
    world.cleanup.callback(world.stores.rows, add, [-balance, account.id])


@given("the seed's probe account")
def probe_account(world: World) -> None:
    world.bank.chosen = world.api.get(
        operations.GET_ACCOUNT, id=world.stack.manifest.probe_account_id
    )


@when("an account is opened in each of EUR, USD and GBP")
def open_in_each_currency(world: World) -> Cases:
    world.table = [{"currency": f'"{currency}"', "answer": "201"} for currency in CURRENCIES]
    cases = open_accounts(world)
    cases.require_answers()
    return cases


@when("these accounts are opened")
def open_accounts(world: World) -> Cases:
    return send_table(
        world, operations.OPEN_ACCOUNT, {"holder_name": "Ada Ashgrove", "currency": "EUR"}
    )


@then("each has the name and currency given, and the balance 0")
def opened_as_asked(world: World, cases: Cases) -> None:
    for answer in cases.successes():
        wanted = json.loads(answer.exchange.request_body or "") | {"balance_minor": 0}
        if (seen := answer.data.model_dump(include=set(wanted))) != wanted:
            raise answer.failure(f"with {wanted}", str(seen))


@then("each reads back the same, by its id in either letter case")
def accounts_read_back(world: World, cases: Cases) -> None:
    for opened in cases.successes():
        for account_id in (str(opened.data.id), str(opened.data.id).upper()):
            read = world.api.call(operations.GET_ACCOUNT, id=account_id)
            # A time may be finer in the first answer than in the database.
            if read.data.model_copy(update={"created_at": opened.data.created_at}) != opened.data:
                raise read.failure(opened.data.model_dump_json(), read.data.model_dump_json())


@when("all accounts are listed, while more are opened between the pages")
def list_accounts(world: World) -> AccountListing:
    return AccountListing.take(world.books)


@then("the list has every account that was there at the start, once")
def listed_once(world: World, listing: AccountListing) -> None:
    listing.require_complete()
