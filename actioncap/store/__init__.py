"""The SQL database of sessions."""
