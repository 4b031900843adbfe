"""The `.ieg` and `.grm` languages: text, then statements, then values, and back."""
