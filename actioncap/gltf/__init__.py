"""The glTF container, read and written. It knows nothing of what goes in it."""
