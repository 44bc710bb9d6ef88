"""Things to look at: overlays, plots and pages."""
