"""The hunt on the observatory's page, and the calls that `ledgerline hunt …` makes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from markupsafe import Markup
from starlette.responses import JSONResponse, RedirectResponse, Response

from ledgerline_contracts import SERVICES
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.observatory.store import Reader
from ledgerline_support.observatory.web.server import Words, route
from ledgerline_support.observatory.web.site import Facts, Site

from .draw import LEVELS
from .faults import CAUSES
from .game import FOR_EVIDENCE, WRONG_ANSWER, Game, Reply

Move = Callable[[Game, Words], Reply]

_MOVES: dict[str, Move] = {
    "hint": lambda game, _: game.hint(),
    "answer": lambda game, it: game.answer(*(it.get(n, "") for n in ("service", "cause", "trace"))),
    "reveal": lambda game, _: game.reveal(),
}


class Panel:
    def __init__(self, site: Site) -> None:
        self._site = site
        # None until the complaint comes.
        self.game: Game | None = None
        # Why the page's last move was refused. It is shown once.
        self._refusal = ""
        site.folders.append(Path(__file__).parent / "templates")
        site.aside = self._draw
        site.add_page("/debrief", "debrief", self._debrief)
        for name, move in _MOVES.items():
            site.routes.append(route("POST", f"/api/hunt/{name}", partial(self._by_command, move)))
            site.routes.append(route("POST", f"/hunt/{name}", partial(self._by_form, move)))

    def _begun(self) -> Game:
        if not self.game:
            raise CannotRun("The round has not begun. Wait for the complaint.")
        return self.game

    def _by_command(self, move: Move, words: Words) -> Response:
        return JSONResponse(move(self._begun(), words)._asdict())

    def _by_form(self, move: Move, words: Words) -> Response:
        try:
            move(self._begun(), words)
        except CannotRun as refusal:
            self._refusal = str(refusal)
        if self.game and self.game.debriefs:
            return RedirectResponse("/debrief", 303)
        back = words.get("back", "")
        ours = any(back.partition("?")[0] == it.path for it in self._site.routes)
        return RedirectResponse(f"{back if ours else '/'}#aside", 303)

    def _debrief(self, reader: Reader, words: Words) -> Facts:
        if not self._begun().debriefs:
            raise CannotRun("The debrief comes when the round is over.")
        return {"game": self.game}

    def _draw(self, facts: Facts) -> Markup:
        refusal, self._refusal = self._refusal, ""
        facts["unfinished"] = not self.game
        return Markup(
            self._site.templates.get_template("panel").render(
                game=self.game,
                levels=LEVELS,
                causes=CAUSES.values(),
                services=SERVICES,
                refusal=refusal,
                for_evidence=FOR_EVIDENCE,
                wrong_answer=WRONG_ANSWER,
                back=f"{facts['path']}?{urlencode(facts['words'])}",
                trace_id=facts["trace"].trace_id if "trace" in facts else "",
            )
        )
