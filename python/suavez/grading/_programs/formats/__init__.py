"""Each way in which a folder may hold such an exercise. A module's `load` gives its `Spec`."""
