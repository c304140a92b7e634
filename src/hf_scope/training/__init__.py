"""Training the extractor with the stock Trainer. Inference never imports this."""
