"""The experiments of "Delving Deep into Extractive Question Answering Data", on any data set."""
