"""Each AD&D rule, once, as a pure function. The engines only decide when a rule applies."""
