"""Images and pen strokes. These readers give `Ink`, which an extractor turns into a graph."""
