"""Files in which other programs have saved what a device reported."""
