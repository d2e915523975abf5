"""One module for each kind of job. Each has a `handle(lease)`."""
