"""G3 and G9: crashes, outages and the stream."""
