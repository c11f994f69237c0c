"""Tables of strings for people, and of numbers for programs, in no format yet."""
