"""Checks that the money is right."""
