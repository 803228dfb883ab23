"""What the engines of every rule family share: the round clock, replay, compiling, counting and workers."""
