"""A round of the hunt: a hidden fault, its complaint, hints and a grade."""
