"""Each rule of In eXile, once, as a pure function. steps.py has the order in which they apply."""
