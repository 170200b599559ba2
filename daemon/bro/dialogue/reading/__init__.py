"""From a sentence to a `Parse`. Nothing here changes anything."""
