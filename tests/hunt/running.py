"""`ledgerline up` and `ledgerline hunt`, running in the background."""

import tempfile
from pathlib import Path
from subprocess import DEVNULL, TimeoutExpired
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from dotenv import dotenv_values

from ledgerline_support.common.waiting import wait_until
from ledgerline_support.observatory.remote import VARIABLE
from tests.commands import run, start

PATIENCE = 300


class Running:
    """Made once the command has written its env file."""

    def __init__(self, cleanup, *words, stdin=DEVNULL, **options):
        self.file = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / "env"
        self.process = start(*words, "--env-file", self.file, stdin=stdin, **options)
        cleanup.enter_context(self.process)
        cleanup.callback(self._end)
        wait_until(lambda: self.file.exists() or self.process.poll() is not None, PATIENCE)
        assert self.file.exists(), self.finish()
        self.variables = dotenv_values(self.file)
        self.url = self.variables.get(VARIABLE)

    def run(self, *words):
        """Another command, in a shell that has this one's variables."""
        return run(*words, env=self.variables)

    def finish(self, typed=None):
        """All output. The pipes close only when the guardians have ended too."""
        return "".join(self.process.communicate(typed, timeout=PATIENCE))

    def _end(self):
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        except TimeoutExpired:
            self.process.kill()
            raise


def hunt(cleanup, drawn, *words, **options):
    return Running(
        cleanup, "hunt", f"--seed={drawn.seed}", f"--level={drawn.level}", *words, **options
    )


def exchange(url, data=None, headers=()):
    """The status and the text of an answer."""
    try:
        answer = build_opener(ProxyHandler({})).open(Request(url, data, dict(headers)))
    except HTTPError as error:
        answer = error
    with answer:
        return answer.status, answer.read().decode()


def fetch(url):
    status, text = exchange(url)
    assert status == 200, (url, status, text[-500:])
    return text
