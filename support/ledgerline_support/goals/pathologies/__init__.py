"""G6: what each pathology is measured by, with its flag off, on and off again."""
