"""Evidence read from outside the services, one module per source."""
