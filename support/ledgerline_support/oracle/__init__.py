"""What the books must be: the journal, the model and the serial order."""
