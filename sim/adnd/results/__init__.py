"""How AD&D results are told, tabled and drawn."""
