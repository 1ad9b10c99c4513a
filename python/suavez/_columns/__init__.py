"""Takes columns out of any library, and makes its frames. It knows no exercise and no queue."""
