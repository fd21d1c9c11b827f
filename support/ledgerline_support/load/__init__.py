"""Open-model load."""
