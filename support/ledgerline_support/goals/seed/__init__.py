"""G4: the seeded data."""
