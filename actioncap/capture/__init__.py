"""From frames to events, and from events to actions."""
