"""From format 1, which fairtable 0.1.0 wrote. Nothing outside this folder reads that format."""
