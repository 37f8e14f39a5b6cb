import pgfpress

pgfpress.value("runs", 3)
