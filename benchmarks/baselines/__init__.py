"""Programs written for the reference bout alone. Each gives the columns that sim.run gives."""
