"""What the steps of each goal do, apart from the pathologies and the books."""
