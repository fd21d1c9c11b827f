"""What every layer uses: errors, text, statistics and waiting."""
