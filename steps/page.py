"""The web page."""

from ledgerline_support.common.errors import require
from ledgerline_support.goals.frontend.page import PageLoad
from steps.language.gherkin import then, when
from steps.language.world import World


@when("the gateway's page is loaded with its scripts, styles, images and fonts")
def load_page(world: World) -> PageLoad:
    load = PageLoad.take(world.stack.http, world.api.urls["gateway"])
    world.notes.evidence.append(f"files loaded: {len(load.loaded)}")
    return load


@then("none of them lies on another host")
def self_contained(world: World, load: PageLoad) -> None:
    elsewhere = load.elsewhere
    require(not elsewhere, "the page loads everything from the gateway", ", ".join(elsewhere[:5]))


@then("each is served with the right content type")
def right_media_types(world: World, load: PageLoad) -> None:
    load.require_media_types()
