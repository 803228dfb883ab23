"""The workbench. The browser holds the scenario as text, and each route here is a function of that text."""
