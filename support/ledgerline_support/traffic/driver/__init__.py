"""The open-model load driver."""
