"""What the money rules predict, worked out apart from any implementation."""
