"""Importers. Each turns a file into the same stream of frames."""
