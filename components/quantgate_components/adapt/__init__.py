"""Change the source before it is quantized. What comes out is the reference."""
