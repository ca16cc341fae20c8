"""Limbo, a game plug-in for fairtable."""
