"""Instant bets on the balance of a session, which a JWT, a buy-in or play money fills."""
