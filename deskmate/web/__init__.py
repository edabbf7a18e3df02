"""The page: a front door in the browser, on this machine only."""
