"""G12: what a stack's traces, metrics and logs must show."""
