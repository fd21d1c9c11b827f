"""What each view shows, as plain values. A module for each view."""
