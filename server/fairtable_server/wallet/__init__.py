"""Players' money: accounts, the ledger, stakes, the cashier, settlement and totals."""
