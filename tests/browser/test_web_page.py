"""The reference's web page, in Chromium, against a real stack."""

import re
import uuid

import pytest
from playwright.sync_api import expect

from ledgerline_contracts import operations

MARKUP = '<img src=x onerror="alert(1)"><b>Café</b>'


class Visitor:
    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.balance, self.form, self.spending, self.history = (
            page.get_by_role("region", name=name)
            for name in ("Balance", "New payment", "Spending", "History")
        )
        self.figure = self.balance.locator(".figure")
        self.notice = self.form.get_by_role("status")
        self.send = self.form.locator(".primary")
        self.bookings = self.history.get_by_role("listitem")
        self.bars = self.spending.get_by_role("listitem")

    def visit(self, account):
        self.page.goto(f"{self.url}/#{account.id}")
        expect(self.balance).to_contain_text(str(account.id))

    def fill(self, kind, amount, merchant=None, currency=None, category=None):
        self.form.get_by_role("radio", name=kind).check()
        self.form.get_by_label("Amount").fill(amount)
        if merchant:
            self.form.get_by_label("Merchant").fill(merchant)
        if currency:
            self.form.get_by_label("Currency").select_option(currency)
        if category:
            self.form.get_by_label("Category").select_option(label=category)

    def pay(self, *details, **more):
        self.fill(*details, **more)
        self.send.click()

    def hold(self, pattern):
        """Keeps matching calls unanswered. Gives the list in which they collect."""
        held = []
        self.page.route(pattern, lambda route: held.append(route))
        return held

    def round_trip(self):
        """A fence: the page has dealt with the answers that it was given before this one."""
        self.page.evaluate("fetch('/healthz').then((answer) => answer.json())")

    def fits_the_screen(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def visitor(world, page):
    return Visitor(page, world.stack.addresses.urls["gateway"])


@pytest.fixture
def account(world):
    return world.bank.open(balance=10_000)


def test_the_whole_journey_on_a_phone(visitor, page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(visitor.url)
    page.get_by_label("Your name").fill(MARKUP)
    page.get_by_label("Currency").select_option("GBP")
    assert visitor.fits_the_screen()
    page.get_by_role("button", name="Open account").click()
    expect(visitor.figure).to_have_text("£0.00")

    visitor.pay("Deposit", "100")
    expect(visitor.figure).to_have_text("£100.00")
    visitor.pay("Purchase", "12,50", MARKUP + "W" * 120, category="Groceries")
    expect(visitor.notice).to_have_text("Paid £12.50.")
    expect(visitor.bars).to_have_text(["Groceries£12.50"])
    visitor.pay("Withdrawal", "19.99")
    expect(visitor.figure).to_have_text("£67.51")
    visitor.pay("Deposit", "5", currency="USD")
    expect(visitor.bookings.first).to_contain_text("$5.00")

    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(visitor.bookings).to_contain_text(["+£", "-£19.99", MARKUP, "+£100.00"])
    expect(page.locator("main img, main b")).to_have_count(0)
    assert visitor.fits_the_screen()


def test_amounts_are_exact_or_turned_down(visitor, page):
    good = {"12.50": 1250, "12,5": 1250, " 7 ": 700, ".07": 7, "19.99": 1999, "1.15": 115}
    good |= {"1,234.56": 123456, "1.234,56": 123456, "10000000000": 10**12}
    bad = dict.fromkeys(["", ".", "-5", "1e3", "0x10", "0.001", "1.234.56", "1,2,3"], "such as")
    bad |= {"1,234": "two ways", "1.234": "two ways", "0": "smallest", "10000000000.01": "largest"}
    page.goto(visitor.url)
    parse = """async (texts) => {
        const { parseAmount } = await import("/page/money.js");
        return texts.map((text) => {
            try { return parseAmount(text); } catch (error) { return error.message; }
        });
    }"""
    assert page.evaluate(parse, list(good)) == list(good.values())
    for (text, words), message in zip(bad.items(), page.evaluate(parse, list(bad)), strict=True):
        assert words in str(message), text
    largest = "import('/page/money.js').then((money) => money.formatMoney(2 ** 53 - 1, 'EUR'))"
    assert page.evaluate(largest) == "€90,071,992,547,409.91"


def test_refusals_come_in_plain_words(visitor, world, account):
    listed = world.stores.value("SELECT name FROM watchlist LIMIT 1")
    visitor.visit(account)
    for amount, merchant, words in [
        ("1,234", "Shop", "can be read in two ways"),
        ("1", "x" * 201, "at most 200 characters"),
        ("100.01", "Shop", "not enough money"),
        ("50000.01", "Shop", "above the limit"),
        ("1", listed, "sanctions watchlist. No money was moved."),
    ]:
        visitor.pay("Purchase", amount, merchant)
        expect(visitor.notice).to_contain_text(words)


def test_search_reaches_the_last_page_of_accounts(visitor, world, page):
    last = world.api.everything(operations.LIST_ACCOUNTS)[-1]
    page.goto(visitor.url)
    links = page.get_by_role("region", name="Pick an account").get_by_role("link")
    page.get_by_role("button", name="More accounts").click()
    expect(links).to_have_count(32)
    page.get_by_label("Search").fill(str(last.id))
    expect(links).to_have_count(1)
    links.click()
    expect(visitor.balance).to_contain_text(str(last.id))

    page.goto(f"{visitor.url}/#{uuid.UUID(int=1)}")
    expect(visitor.balance).to_contain_text("There is no such account.")


def test_history_pages_back_to_the_first_booking(visitor, world, account):
    world.bank.book_all([world.bank.payload(account, amount_minor=1)] * 20)
    visitor.visit(account)
    older = visitor.history.get_by_role("button", name="Show older")
    older.click()
    expect(visitor.bookings).to_have_count(21)
    expect(visitor.bookings.last).to_contain_text("+€100.00")
    expect(older).to_be_hidden()


def test_impatient_clicks_pay_once(visitor, account):
    visitor.visit(account)
    held = visitor.hold("**/api/transactions")
    visitor.fill("Withdrawal", "10")
    visitor.send.dblclick()
    visitor.send.click()
    visitor.round_trip()
    [payment] = held
    payment.continue_()
    expect(visitor.figure).to_have_text("€90.00")
    # The second half of a double click that the answer overtook.
    visitor.page.mouse.down(click_count=2)
    visitor.page.mouse.up(click_count=2)
    expect(visitor.notice).to_have_text("Withdrew €10.00.")


def test_a_lost_answer_is_retried_with_its_key_even_after_a_reload(visitor, page, account):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    visitor.visit(account)
    page.route("**/api/transactions", lose_the_answer, times=2)
    visitor.pay("Purchase", "10", "Shop", category="Travel")
    expect(visitor.notice).to_contain_text("cannot tell whether")
    visitor.form.get_by_role("button", name="Try again").click()
    expect(visitor.notice).to_contain_text("cannot tell whether")
    page.reload()
    expect(visitor.form.get_by_label("Amount")).to_have_value("10.00")
    visitor.form.get_by_role("button", name="Try again").click()
    expect(visitor.notice).to_have_text("Paid €10.00.")

    # The same again is a new payment, now that the first is settled.
    visitor.pay("Purchase", "10", "Shop")
    expect(visitor.bars).to_have_text(["Travel€20.00"])
    visitor.pay("Deposit", "1")
    expect(visitor.figure).to_have_text("€81.00")


def test_late_answers_stay_out_of_the_next_account(visitor, world, account):
    other = world.bank.open("USD", balance=700)
    held = visitor.hold(re.compile(f"/api/(accounts/{account.id}|transactions)"))
    visitor.visit(account)
    visitor.pay("Withdrawal", "1")
    visitor.visit(other)
    expect(visitor.figure).to_have_text("$7.00")
    assert len(held) == 3
    for route in held:
        route.fulfill(response=route.fetch())
    visitor.round_trip()
    expect(visitor.figure).to_have_text("$7.00")
    expect(visitor.bookings).to_contain_text(["+$7.00"])
    expect(visitor.notice).to_be_empty()


def test_a_late_balance_does_not_replace_a_newer_one(visitor, page, account):
    url = f"{visitor.url}/api/accounts/{account.id}"
    before = page.request.get(url)
    held = []
    page.route(url, lambda route: route.continue_() if held else held.append(route))
    visitor.visit(account)
    visitor.pay("Withdrawal", "1")
    expect(visitor.figure).to_have_text("€99.00")
    held[0].fulfill(response=before)
    visitor.round_trip()
    expect(visitor.figure).to_have_text("€99.00")


def test_the_chart_waits_for_insights_but_not_for_ever(visitor, world, page, account):
    world.bank.book(world.bank.payload(account))
    behind = {"data": {"transaction_count": 1, "categories": []}}
    page.add_init_script("const wait = setTimeout; setTimeout = (then) => wait(then);")
    # Behind for one whole round of polls, and for the start of the next.
    page.route("**/insights", lambda route: route.fulfill(json=behind), times=10)
    visitor.visit(account)
    expect(visitor.spending).to_contain_text("not in this chart yet")
    visitor.spending.get_by_role("button", name="Try again").click()
    expect(visitor.bars).to_have_text(["Groceries€12.50"])


def test_without_insights_only_the_chart_fails(visitor, world, account):
    world.faults.inflict("insights", "stopped")
    visitor.visit(account)
    visitor.pay("Purchase", "12.50", "Shop")
    expect(visitor.figure).to_have_text("€87.50")
    expect(visitor.bookings).to_have_count(2)
    expect(visitor.spending).to_contain_text("Part of Ledgerline is down")
    world.faults.restore()
    visitor.spending.get_by_role("button", name="Try again").click()
    expect(visitor.bars).to_have_text(["No category€12.50"])


def test_without_ledger_the_chart_stays(visitor, world, page, account):
    world.bank.book(world.bank.payload(account))
    visitor.visit(account)
    expect(visitor.bars).to_have_count(1)
    world.faults.inflict("ledger", "stopped")
    page.reload()
    expect(visitor.balance).to_contain_text("could not be loaded")
    expect(visitor.history).to_contain_text("could not be loaded")
    expect(visitor.bars).to_have_text(["Category 112.50"])

    visitor.pay("Deposit", "1")
    visitor.form.get_by_role("button", name="Stop trying").click()
    expect(visitor.notice).to_contain_text("check the history")
    expect(visitor.form.get_by_label("Amount")).to_be_editable()
