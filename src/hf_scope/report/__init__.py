"""Results for people to look at: pages, plots and the demo."""
