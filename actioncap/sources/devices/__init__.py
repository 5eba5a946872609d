"""Drivers: a small module for each kind of device, behind the interface in `device`."""
