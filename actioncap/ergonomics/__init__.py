"""Measures of a motion, and studies of a task on many people."""
