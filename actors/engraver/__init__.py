"""The engraver actor, and the two engines that it chooses between."""
