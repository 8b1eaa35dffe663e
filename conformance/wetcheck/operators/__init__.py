"""Whoever answers for the target. To write an adapter for a deployment's console, subclass `Operator`."""

from wetcheck.operators.adapter import Operator, RejectedError, Seen, SeenCall, SeenImage, SeenMessage, SeenTool

__all__ = ["Operator", "RejectedError", "Seen", "SeenCall", "SeenImage", "SeenMessage", "SeenTool"]
