//! Making a model ready for a device.
