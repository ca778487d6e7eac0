"""Makes candidate paths and filters for the places that show a value."""
