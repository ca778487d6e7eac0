"""`scrapeflow test`: runs configs on saved inputs, and compares their records with the expected ones."""
