"""Calls to the judged stack, each bounded and held against the contract."""
