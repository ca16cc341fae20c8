"""Finds out which promises of docs/wallet.md a platform's wallet breaks."""
