"""Checking saved play offline. Messages put a field's proto name in backticks, and the command respells it."""
