"""What a starting session is told after its handoff, within the bytes that the handoff left."""
