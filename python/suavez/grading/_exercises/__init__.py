"""The `Exercise` value, and the ways to make one: built in, a teacher's folder or a package."""
