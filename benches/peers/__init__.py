"""What suavez is measured against. Every peer's result is compared with ours before it is timed."""
