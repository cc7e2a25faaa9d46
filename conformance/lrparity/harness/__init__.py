"""The suite as pytest tests: `pytest conformance/lrparity/harness`."""
