"""G1: a payment from end to end."""
