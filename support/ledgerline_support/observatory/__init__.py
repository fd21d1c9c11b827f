"""Keeps a stack's telemetry, and shows it on a page and in a terminal."""
