"""Balancing questions: many scenarios, side by side."""
