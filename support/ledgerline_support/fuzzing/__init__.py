"""Generated and hostile requests."""
