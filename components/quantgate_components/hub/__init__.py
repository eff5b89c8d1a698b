"""Find a source model, pin it to exact files, and fetch them."""
