"""One reader for each kind of input. `formats.documents` chooses among them."""
