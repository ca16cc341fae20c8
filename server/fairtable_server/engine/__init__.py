"""Everything about a game but its rules: money, seeds, request ids, history, proofs and the audit."""
