"""Virtual humans: measurements, skeleton, hand, kinematics and skin."""
