"""The texts that calibrate and judge a candidate."""
