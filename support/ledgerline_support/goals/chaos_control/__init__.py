"""G5: chaos control."""
