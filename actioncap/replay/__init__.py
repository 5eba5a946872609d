"""From actions to the motion of one body."""
