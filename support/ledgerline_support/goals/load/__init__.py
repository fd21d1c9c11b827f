"""G7 and G8: the baseline and the nightmare."""
