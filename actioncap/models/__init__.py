"""What is learned from people: hand postures, reach paths and grasp types."""
