"""Forms as JSON Schemas: what the JSON reader takes and what the writer gives."""
