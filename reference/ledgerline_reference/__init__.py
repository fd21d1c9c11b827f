"""The reference implementation of Ledgerline: seven services and the seed."""
