"""The work behind the tools and the commands. Each function takes the desk as its first argument."""
