"""Forms as JSON, in both directions."""
