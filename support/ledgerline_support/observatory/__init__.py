"""Keeps telemetry, and shows it on a page and in a terminal."""
