"""What a tool is: its declaration, its arguments, and what it is given when it runs."""
