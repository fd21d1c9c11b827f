"""How many calls one request caused, a module for each source."""
