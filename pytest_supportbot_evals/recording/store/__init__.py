"""The cassette folder: its files and their format. Nothing here knows of a running row."""
