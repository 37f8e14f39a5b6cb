"""Stage 6: what a submission needs: source data, the journal's figure files and arXiv's archive."""
