"""What those bytes mean: frames, table rows, input events and errors."""
