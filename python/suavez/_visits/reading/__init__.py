"""`from_frame`: `frame` takes the columns out, and `log` makes a record of them."""
