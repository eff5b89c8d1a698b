"""Roll a released artifact out on KServe, and record it only once it has answered correctly."""
