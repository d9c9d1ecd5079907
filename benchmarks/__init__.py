import decap  # noqa: F401  Before torch, so that threads wait as they do in the product.
