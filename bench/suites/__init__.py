"""One module or package per suite; bench/run finds them by name."""
