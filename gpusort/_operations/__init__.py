"""The public functions. Each checks its arguments, makes one request and shapes the result."""
