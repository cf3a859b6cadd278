"""A module or package for each kind of item. `kind` says what each provides, and `registry` lists them."""
