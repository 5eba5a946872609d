"""Rigid transforms, triangle meshes and signed distance."""
