"""Requests in bulk: open-model load, the traffic mix and generated requests."""
