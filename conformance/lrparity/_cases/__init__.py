"""Where cases come from: the catalogue, files, findings, and construction."""
