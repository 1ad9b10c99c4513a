"""Each way in which a folder may hold such an exercise. Each module makes a `Spec`."""
