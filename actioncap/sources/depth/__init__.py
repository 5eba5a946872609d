"""Hands from depth cameras, after Melax, Keselman and Orsten, "Dynamics based 3D skeletal hand tracking" (2013)."""
