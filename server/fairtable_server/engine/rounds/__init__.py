"""Play on the wallet. Each round is one debit and at most one credit, and an instant bet is a round with no moves."""
