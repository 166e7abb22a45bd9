"""The commands, a module per group. Each module lists its own in `COMMANDS`."""
