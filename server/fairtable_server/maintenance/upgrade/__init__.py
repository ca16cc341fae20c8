"""Bringing stored data to the current format, one step for each format."""
