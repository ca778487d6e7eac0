"""Which inputs earlier runs have stored, so that each record is stored once."""
