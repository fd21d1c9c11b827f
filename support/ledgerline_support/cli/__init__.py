"""The `ledgerline` command."""
