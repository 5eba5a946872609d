"""Keeping clear of things, and saying where that failed.

Spheres on what moves (`solids`) want `room` of the objects and of the body's `bulk`, and `bending` finds it for them.
`steering` asks that of an arm, `carry` of what it holds, and `leaving` of the fingers. `collisions` judges the outcome.
"""
