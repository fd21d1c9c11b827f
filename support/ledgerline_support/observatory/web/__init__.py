"""The page, and the calls that the commands make."""
