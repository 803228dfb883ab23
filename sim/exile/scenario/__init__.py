"""The keys of an In eXile scenario, and its preparation."""
