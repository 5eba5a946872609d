"""Annotated objects, and the scenes that place them and their operator."""
