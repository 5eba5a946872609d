"""Dynamics by PyBullet, which nothing else imports. Metres, seconds, kilograms and newtons."""
