"""SCOPE (Bao et al., WSDM 2022, sections 4.1 to 4.4) as a transformers model."""
