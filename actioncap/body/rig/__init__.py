"""The user's own rig: its file, which bone is which, and the character that it makes."""
