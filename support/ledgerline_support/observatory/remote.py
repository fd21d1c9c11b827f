"""Reaches a running observatory from another process."""

import json
import os
from typing import Any
from urllib.parse import urlencode

from ledgerline_support.client.http import Exchange, Http
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.stack.addresses import checked

VARIABLE = "LEDGERLINE_OBSERVATORY"
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}
_PATIENCE = 60
_LONGEST_ANSWER = 2**28
_HOW = (
    "Start one with `ledgerline up --observe` or `ledgerline hunt`, and set "
    f"{VARIABLE} to the address that it prints. Their --env-file holds that too."
)


class Remote:
    def __init__(self, url: str | None = None) -> None:
        url = (url or os.environ.get(VARIABLE, "")).strip()
        if not url:
            raise CannotRun(f"{VARIABLE} is not set. {_HOW}")
        self._url = checked(VARIABLE, url)

    def ask(self, call: str, **words: object) -> Any:
        """The JSON answer of `POST /api/CALL`. A refusal is raised in the observatory's words."""
        form = urlencode({name: it for name, it in words.items() if it}, errors="replace").encode()
        with Http() as http:
            asked = Exchange("POST", f"{self._url}/api/{call}", _FORM, form)
            answer = http.submit(asked, _PATIENCE, _LONGEST_ANSWER).result()
        if answer.status == 404 and call.startswith("hunt/"):
            raise CannotRun(f"No hunt runs at {self._url}. Start one with `ledgerline hunt`.")
        try:
            content = json.loads(answer.body)
            if answer.status == 200:
                return content
            raise CannotRun(content["problem"])
        except (ValueError, LookupError, TypeError):
            seen = answer.problem or f"status {answer.status}"
            raise CannotRun(f"No observatory answers at {self._url}: {seen}. {_HOW}") from None
