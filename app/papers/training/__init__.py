"""Training of Manta, SAML and the motion weights: labelled files in, a model folder out."""
