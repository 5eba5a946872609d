"""Models as CAD programs export them: read, mended, and made light enough to touch and to draw."""
