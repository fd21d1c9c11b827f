"""Rounds that share one stack and its baseline, which makes each a matter of seconds."""

from itertools import count

from ledgerline_support.cli.up import open_to_play
from ledgerline_support.hunt.censor import censor
from ledgerline_support.hunt.draw import draw
from ledgerline_support.hunt.panel import Panel
from ledgerline_support.hunt.stage import Stage
from ledgerline_support.observatory.observatory import Observatory
from ledgerline_support.observatory.web.server import serve
from ledgerline_support.observatory.web.site import Site
from ledgerline_support.run.options import Options


def first_draw(*names, level=1):
    """The round of the lowest seed that has just these causes."""
    level = 2 if names == ("nothing",) else 3 if len(names) == 2 else level
    draws = (draw(seed, level) for seed in count(1))
    return next(it for it in draws if {fault.cause.name for fault in it.faults} == set(names))


class Table:
    def __init__(self, cleanup, force=True, cycles=1):
        self.observatory = Observatory(cleanup, censor=censor)
        site = Site(self.observatory)
        self.panel = Panel(site)
        self.url = serve(site.routes, cleanup)
        target = Options(stores="native").target()
        self.stack = open_to_play(target, self.observatory.exports, cleanup)
        self.observatory.watch(self.stack)
        self.stage = Stage(self.stack, self.observatory, cleanup, force)
        self.baseline = self.stage.take_baseline(cycles)
        self._used = False

    def begin(self, drawn):
        if self._used:
            self.stage.clear()
        self._used, self.panel.game = True, None
        self.panel.game = self.stage.begin(drawn, self.baseline)
        return self.panel.game
