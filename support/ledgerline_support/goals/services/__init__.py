"""G2: really seven services."""
