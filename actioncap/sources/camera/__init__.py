"""Hands from one ordinary camera, by way of MediaPipe's landmarks."""
