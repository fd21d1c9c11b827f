"""The resident memory of a service."""

from ledgerline_support.stack.stack import Stack


def resident_mib(stack: Stack, name: str) -> float:
    return stack.part(name).memory() / 2**20
