"""What the steps do, a package for each subject of the features."""
