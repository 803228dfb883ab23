"""In eXile in SimPy, and its exact odds."""
