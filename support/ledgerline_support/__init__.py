"""The harness behind the Ledgerline acceptance suite."""

import sys

from .common.layout import OWN_CONTRACTS

# The distribution ledgerline-contracts may be installed too, and in another version.
sys.path.insert(0, str(OWN_CONTRACTS))
