"""Starting, stopping and removing processes and containers."""
