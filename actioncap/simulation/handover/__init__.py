"""Hand-over animation: fingers for a body animation that has none."""
