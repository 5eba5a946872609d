"""How a hand takes hold of a thing, or presses it. All is in the frame of the thing, in metres and radians."""
