"""Tensors in, tensors out: the networks and the ridge fusion."""
