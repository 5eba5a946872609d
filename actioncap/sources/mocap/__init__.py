"""The exchange formats of motion capture: C3D for markers, and BVH for skeletons."""
