"""Off, on and off again: what each pathology is measured by."""
