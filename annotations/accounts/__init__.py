"""Users, signing in, and the first admin."""
