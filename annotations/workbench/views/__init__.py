"""The pages, a file for each part of a campaign."""
