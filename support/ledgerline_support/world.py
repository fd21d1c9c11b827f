"""All that the steps of one scenario work with."""

from contextlib import ExitStack
from typing import Any, TypeVar

from ledgerline_contracts import Account

from .books.bank import Bank
from .client.answers import Answer
from .client.chaos import ChaosControl
from .plots import Bars, Timeline
from .probes.stream import Stream
from .settings import Settings
from .stacks.faults import Faults
from .stacks.stack import Stack

T = TypeVar("T")


class World:
    def __init__(self, stack: Stack, settings: Settings) -> None:
        self.stack = stack
        self.settings = settings
        self.stores = stack.stores
        self.api = stack.api()
        self.bank = Bank(self.api, stack.patience)
        self.chaos = ChaosControl(self.api, stack.patience)
        self.faults = Faults(stack)
        self.stream = Stream(stack.stores)
        # Closed when the scenario ends, however it ends.
        self.cleanup = ExitStack()

        self.evidence: list[str] = []
        self.plots: list[Bars | Timeline] = []
        self.counts_lowered = False
        # The current step's table, and the answers that the last When received.
        self.table: list[dict[str, str]] = []
        self.answers: list[Answer[Any]] = []
        self.subject: Account | None = None
        self._kept: dict[type, Any] = {}

    @property
    def account(self) -> Account:
        """The account that the scenario is about: the first that it opened, unless it says."""
        return self.subject or self.bank.accounts[0]

    @property
    def answer(self) -> Answer[Any]:
        return self.answers[-1]

    def keep(self, value: T) -> T:
        """Hands a value on to later steps, which ask for it by its class."""
        self._kept[type(value)] = value
        return value

    def recall(self, kind: type[T]) -> T:
        value: T = self._kept[kind]
        return value

    def examples(self, count: int) -> int:
        """`count`, unless LEDGERLINE_EXAMPLES overrides it."""
        chosen = self.settings.examples or count
        self.counts_lowered |= chosen < count
        return chosen
