"""Looking after the store and the config: doctor, repair, prune, calibrate."""
