"""The search for the smallest move of an object that lets enough people do the task."""
