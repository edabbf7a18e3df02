"""Pure logic about tasks, dates and plans. Nothing here reads a file, a clock or the network."""
