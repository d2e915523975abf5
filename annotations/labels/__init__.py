"""Cases, imported points, and the labels that they put on sentences."""
