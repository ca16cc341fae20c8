"""Video poker: Jacks or Better."""
