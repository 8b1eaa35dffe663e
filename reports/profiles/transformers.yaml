title: transformers serve
compatible: true
apis: [chat, responses, models]
requires: [wire, metered, core, vendor]
# Shorter replies than usual, because one thread writes few tokens a second.
max_tokens: 16
# One thread takes minutes for each prompt of the usual size.
limits: {prompt_tokens: 1500}
unsupported:
  auth.*: {source: "transformers 5.23.0: transformers serve --help", basis: measured, text: It has no option for a key.}
# It has a list of models, and no route to retrieve one.
levels:
  models.retrieve: should
  models.retrieve.unknown: should
