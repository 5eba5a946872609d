"""Simulated devices. They are written from the protocols, and share no code with the drivers."""
