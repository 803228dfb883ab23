"""Each rule of In eXile, once, as a pure function. The engines only decide when a rule applies."""
