"""The third level: goals without movement. The action language, its file and its timing."""
