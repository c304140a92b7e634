"""Text without tensors: records, cleaning, passages, parsing, features and windows."""
