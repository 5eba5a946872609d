"""What the 3D pane shows beside the motion, and what dragging and clicking in it does to the files."""
