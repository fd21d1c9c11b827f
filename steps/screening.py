"""Watchlists."""

from ledgerline_contracts import WATCHLISTS, operations
from ledgerline_contracts.fields import KINDS
from ledgerline_support.client.cases import Cases
from ledgerline_support.common.errors import require
from ledgerline_support.common.text import shorten
from ledgerline_support.evidence.reference_data import listed_names
from ledgerline_support.evidence.request_log import RequestLog
from steps.language.gherkin import then, when
from steps.language.world import World


@when("a deposit, a withdrawal and a purchase name a merchant from each of the 8 watchlists")
def pay_listed_merchants(world: World) -> Cases:
    cases = Cases()
    for list_id, name in listed_names(world.stores).items():
        for kind in KINDS:
            answer = world.bank.pay(
                world.bank.payload(world.account, kind=kind, merchant_name=name)
            )
            cases.add(answer, "403 sanctions_match", kind=kind, **{"a name on watchlist": list_id})
    return cases


@when("sanctions is asked about a name from each watchlist, on each list and on all")
def screen_on_each_list(world: World) -> Cases:
    cases = Cases()
    for own, name in listed_names(world.stores).items():
        for asked in (None, *WATCHLISTS):
            body = {"merchant_name": name, "list_id": asked}
            answer = world.api.call(operations.SANCTIONS_SCREEN, body=body)
            about = {"a name on watchlist": own, "list_id": asked or "null"}
            cases.add(answer, "200", **about, matched=str(asked in (None, own)).lower())
    return cases


@then("each name matches on its own list and on all, and nowhere else")
def matches_own_list(world: World, cases: Cases) -> None:
    cases.require_answers()


@when("a listed and an unlisted merchant are each paid with a request id")
def pay_named_merchants(world: World) -> RequestLog:
    counter = RequestLog(world.stack, ["sanctions"])
    for name in (listed_names(world.stores)[1], "Quillfeather Emporium"):
        payload = world.bank.payload(world.account, merchant_name=name)
        world.bank.pay(payload, request_id=counter.request_id)
    return counter


@then("no lookup line holds either name")
def names_not_logged(world: World, log: RequestLog) -> None:
    names = [it.payload["merchant_name"].lower() for it in world.bank.journal[-2:]]
    for line in log.lookup_lines():
        clean = not any(name in line.lower() for name in names)
        require(clean, "the lookup lines of sanctions hold no user's text", shorten(line, 300))
