"""What spans the apps: the home page and the demo."""
