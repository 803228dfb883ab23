"""How In eXile results are told, tabled and drawn."""
