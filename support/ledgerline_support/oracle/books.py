"""One scenario's payments, with the places in which they must show."""

from ledgerline_support.evidence.stream import Stream
from ledgerline_support.stack.stack import Stack

from .bank import Bank


class Books:
    def __init__(self, stack: Stack, bank: Bank) -> None:
        self.stack = stack
        self.stores = stack.stores
        self.bank = bank
        self.api = bank.api
        self.stream = Stream(stack.stores)
