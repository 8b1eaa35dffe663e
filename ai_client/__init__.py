"""A client for OpenAI-compatible, Anthropic and Ollama servers."""
