"""The hunt: a hidden fault, a complaint, and a grade. Its source is a spoiler."""
