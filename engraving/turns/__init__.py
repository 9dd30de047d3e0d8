"""Page turns: rating them, and putting them in rests."""
