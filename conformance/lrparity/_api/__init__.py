"""The public API. Import its names from `lrparity`."""
