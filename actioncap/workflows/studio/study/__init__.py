"""Studies and exports that the page starts, and what they leave in the folder."""
