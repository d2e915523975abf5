"""From files as people save them to clean text, headings and sentences."""
