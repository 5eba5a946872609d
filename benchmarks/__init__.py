"""Measures actioncap against its targets: `python -m benchmarks NAME`. docs/benchmarks.md has the methods."""
