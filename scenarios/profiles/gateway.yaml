# A gateway that offers each API, whatever its upstream speaks. docs/gateways.md shows how to judge one.
extends: vendors
title: Gateway
compatible: true
apis: [chat, responses, messages, count_tokens, models, embeddings]
requires: [wire, metered, core, vendor, gateway]
