"""AD&D 2nd edition: boxing, knockouts and recovery."""
