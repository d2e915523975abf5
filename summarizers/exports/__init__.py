"""Tables and other tools' formats, written as streams of bytes that depend on their rows alone."""
