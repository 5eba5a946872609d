"""What the studio does with a task and the files round it."""
