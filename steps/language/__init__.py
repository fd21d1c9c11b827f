"""What the steps are written with. behave loads no steps from this folder."""
