"""Reading saved play. It has a folder because every command imports the modules beside it, and this one is slow."""
