"""What a QA data set holds, transforms of it, and studies of what a reader learns from it."""
