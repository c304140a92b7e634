"""Files in and out. No tensors."""
