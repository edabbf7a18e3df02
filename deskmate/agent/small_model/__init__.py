"""Help for a model of a few billion parameters. It only chooses: what the user reads comes from the tool."""
