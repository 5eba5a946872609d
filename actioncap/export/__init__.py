"""A motion as a GLB, a BVH, a table of angles or a page."""
