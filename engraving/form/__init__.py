"""How the music runs: movements, repeats and jumps, tempo and silence."""
