"""A help-centre bot: it searches the articles, and a model answers from those that it found."""
