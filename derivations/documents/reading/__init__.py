"""From syntax trees to the terms of the engine."""
