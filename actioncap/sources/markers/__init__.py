"""Optical markers before the hand is fitted to them: where to put them, their labels, and their gaps."""
