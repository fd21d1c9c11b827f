"""The harness behind the Ledgerline acceptance suite."""
