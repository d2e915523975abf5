"""The Job row, which is the truth about all work done off the web process."""
