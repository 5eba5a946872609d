"""Pages that are served while a command runs. `hosting` and `guard` serve any routes; the rest are the routes."""
