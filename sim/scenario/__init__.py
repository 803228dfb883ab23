"""From a file to a checked, prepared, immutable Scenario, for any rule family."""
