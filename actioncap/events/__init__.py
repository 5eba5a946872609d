"""The second level: basic interactions, their file, and the dispatcher that hands them round."""
