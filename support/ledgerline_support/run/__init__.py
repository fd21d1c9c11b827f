"""A run of the suite: selection, lanes, verdicts and reports."""
