"""The public functions. Only these open the database."""
