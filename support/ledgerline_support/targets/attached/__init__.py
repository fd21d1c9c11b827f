"""A stack that is already running."""
