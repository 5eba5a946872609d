"""How each person sets the seat, the wheel or the table, and where they stand, before the task."""
