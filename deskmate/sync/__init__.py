"""What happens without being asked: `sync`, and the system's scheduler that runs it."""
