"""A throwaway copy of a Compose project."""
