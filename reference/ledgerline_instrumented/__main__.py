"""`python -m ledgerline_instrumented NAME` runs one instrumented service, or the seed."""

from ledgerline_reference.launch import launch

from .wiring import instrument

launch(__package__, prepare=instrument)
