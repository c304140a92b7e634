"""Documents in, verified question-answer pairs out."""
