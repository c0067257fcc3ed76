//! Spectra, training dynamics and finite networks.
