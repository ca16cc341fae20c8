"""Work on a whole store: audit, backup, restore, migrate and upgrade."""
