"""Evidence read from outside the services, a module for each source."""
