"""Each AD&D rule and the order of events, written once, as steps of a program that every engine runs."""
