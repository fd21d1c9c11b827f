"""The web page."""

from ledgerline_support.common.figures import Figures
from ledgerline_support.goals.frontend.page import PageLoad
from steps.language.gherkin import when
from steps.language.world import World


@when("the gateway's page is loaded with its scripts, styles, images and fonts")
def load_page(world: World) -> Figures:
    """Each file must come with 200. Measures the `number of files`, the `time that they took`, the
    `number of files on another host` and the `number of files with a wrong content type`."""
    return PageLoad.take(world.stack.http, world.api.urls["gateway"]).figures()
