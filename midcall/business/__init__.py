"""The small protocols that tools ask for, so that the vendor behind one can be swapped."""
