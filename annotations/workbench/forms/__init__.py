"""The forms of the workbench's pages."""
