"""All that the steps of one scenario work with."""

from ledgerline_contracts import Account
from ledgerline_support.evidence.calls.source import noting
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.oracle.books import Books
from ledgerline_support.run.scene import Scene


class World:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.testbed = scene.testbed
        self.stack = scene.stack
        self.stores = scene.stack.stores
        self.calls = noting(scene.testbed.calls, scene.notes.evidence)
        self.api = scene.api
        self.chaos = scene.chaos
        self.faults = scene.faults
        self.notes = scene.notes
        self.cleanup = scene.cleanup
        self.bank = Bank(scene.api)
        self.books = Books(scene.stack, self.bank)
        self.stream = self.books.stream
        self.stream.skip_to_end()
        # The current step's table.
        self.table: list[dict[str, str]] = []

    @property
    def account(self) -> Account:
        return self.bank.account
