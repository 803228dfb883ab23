"""Three ways to play the same rules: SimPy, compiled and exact."""
