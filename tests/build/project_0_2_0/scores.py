import pgfpress

rows = pgfpress.bundle("sweep").table("rate", "score")
pgfpress.table("scores", rows, {"score": ".2f"})
pgfpress.interval("gain", 0.23, 0.18, 0.31, ".2f")
