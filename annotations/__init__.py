"""Everything that is stored, as small Django apps."""
