"""Tools for those who write a platform's wallet."""
