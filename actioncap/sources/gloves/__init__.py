"""From what a glove reads to what the hand does."""
