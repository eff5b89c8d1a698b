"""What the tests share: real models, real servers, and the command line."""
