"""One adapter per framework. Internal. Workers import this file, so it imports nothing."""
