"""XPath: its tokens, what can be told of an expression, its rewriting, and the engines for HTML and XML."""
