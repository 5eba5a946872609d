"""The first level: tracked hands and objects, frame by frame."""
