"""Text in; tokens, arrays and graphs out."""
