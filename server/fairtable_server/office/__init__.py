"""What the operator can see and do."""
