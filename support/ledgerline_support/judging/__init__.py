"""A run of the suite: selection, verdicts and reports."""
