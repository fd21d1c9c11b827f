"""The web page."""

from ledgerline_support.checks.page import PageLoad
from ledgerline_support.errors import require
from ledgerline_support.gherkin import then, when
from ledgerline_support.world import World


@when("the gateway's page is loaded with its scripts, styles, images and fonts")
def load_page(world: World) -> None:
    load = world.keep(PageLoad.take(world.stack.http, world.api.urls["gateway"]))
    world.evidence.append(f"files loaded: {len(load.loaded)}")


@then("none of them lies on another host")
def self_contained(world: World) -> None:
    elsewhere = world.recall(PageLoad).elsewhere
    require(not elsewhere, "the page loads everything from the gateway", ", ".join(elsewhere[:5]))


@then("each is served with the right content type")
def right_media_types(world: World) -> None:
    world.recall(PageLoad).require_media_types()
