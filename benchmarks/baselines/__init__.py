"""The methods of the paper's Table 2, on SCOPE's encoder, words and band of candidates."""
