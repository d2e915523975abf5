"""What every REST route shares. Each app above this one has its own routes, in `api`."""
