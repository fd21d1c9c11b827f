"""All that the steps of one scenario work with."""

from typing import Any

from ledgerline_contracts import Account
from ledgerline_support.client.answers import Answer
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.oracle.books import Books
from ledgerline_support.run.scene import Scene


class World:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.testbed = scene.testbed
        self.stack = scene.stack
        self.stores = scene.stack.stores
        self.calls = scene.testbed.calls
        self.api = scene.api
        self.chaos = scene.chaos
        self.faults = scene.faults
        self.notes = scene.notes
        self.cleanup = scene.cleanup
        self.bank = Bank(scene.api)
        self.books = Books(scene.stack, self.bank)
        self.stream = self.books.stream
        self.stream.skip_to_end()
        # The current step's table, and the answers that the last When received.
        self.table: list[dict[str, str]] = []
        self.answers: list[Answer[Any]] = []

    @property
    def account(self) -> Account:
        return self.bank.account

    @property
    def answer(self) -> Answer[Any]:
        return self.answers[-1]
