"""Few-Shot Lens: recognise clips and images from a few examples."""
