"""A chat page for an Ollama daemon, built on `ai_client.ollama`. See docs/client.md."""
