"""The open models that the demo was recorded from. models/create.sh builds them."""

GRANITE = "ollama:granite3.3:2b"
SMOLLM2 = "ollama:smollm2:1.7b"
SMOLLM3 = "ollama:smollm3:3b"
