version: 1
failures:
  endpoints/chat [chat, plain, http]: [chat.shape]
  streaming/function-call [chat, stream, http]: [chat.shape]
  streaming/not-asked-for [chat, plain, http]: [chat.shape]
  streaming/not-asked-for/stream-false [chat, plain, http]: [chat.shape]
  streaming/text [chat, stream, http]: [chat.shape]
  streaming/text/long [chat, stream, http]: [chat.shape]
  streaming/text/one-character [chat, stream, http]: [chat.shape]
  streaming/text/outer-whitespace [chat, stream, http]: [chat.shape]
