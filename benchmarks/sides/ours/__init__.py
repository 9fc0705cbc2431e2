"""tandem2d, through its public names."""
