"""G11: the web page."""
