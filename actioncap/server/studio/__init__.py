"""The routes of `studio`."""
