"""What `score_prepare`, `concert_prepare` and `layout_carry` share."""
