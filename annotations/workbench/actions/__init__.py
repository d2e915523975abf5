"""The named writes, a file for each part of a campaign."""
