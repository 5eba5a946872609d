"""A motion as a GLB, a table of angles or a page."""
