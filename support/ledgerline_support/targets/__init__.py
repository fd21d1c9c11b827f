"""The ways to get a stack, a package for each."""
