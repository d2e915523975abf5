"""An experiment's jobs: dividing it, its parts, and its report."""
