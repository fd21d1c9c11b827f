"""A running stack, whichever way it was started: its parts, its stores and its faults."""
