"""What every other folder builds on: errors, settings, files, wording and the record's types."""
