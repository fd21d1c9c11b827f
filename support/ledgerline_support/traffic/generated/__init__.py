"""Requests that Schemathesis derives from the contract. Importing it takes half a second."""
