"""Several live devices as one stream of frames."""
