"""`python -m ledgerline_reference NAME` runs one service, or the seed."""

from .launch import launch

launch(__package__)
