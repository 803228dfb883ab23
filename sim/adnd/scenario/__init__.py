"""The keys of an AD&D scenario, and preparing them as tables."""
