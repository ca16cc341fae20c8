"""Mail: staged in the transaction that causes it, and sent afterwards."""
